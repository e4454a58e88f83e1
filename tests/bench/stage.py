"""One PostgreSQL and one service, and what commands cost there."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

HERE = Path(__file__).parent


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:,.{2 if self.seconds < 10 else 1}f} s, {self.megabytes:,.0f} MB"


class Stage:
    """`assent dev`. SQLMesh works in another database of its PostgreSQL."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.project = folder, folder / "bench"
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith(("ASSENT_", "PG"))}
        self.variables |= {"ASSENT_HOME": str(folder), "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true"}
        self.peak_of_commands = 0.0
        self.start()

    def start(self) -> None:
        file = self.folder / "dev/dev.env"
        file.unlink(missing_ok=True)
        command = ["assent", "dev", "--data-dir", str(file.parent), "--port", "0"]
        with (self.folder / "dev.log").open("a") as log:
            self.service = subprocess.Popen(command, env=self.variables, stdout=log, stderr=log)
        while not file.exists():
            if self.service.poll() is not None:
                sys.exit((self.folder / "dev.log").read_text())
            time.sleep(0.1)
        settings = dict(line.split("=", 1) for line in file.read_text().splitlines())
        self.url, self.token = settings["ASSENT_URL"], settings["ASSENT_TOKEN"]
        url = urlsplit(settings["WAREHOUSE_URL"])
        self.warehouse = url.path[1:]
        self.variables |= {"PGHOST": "127.0.0.1", "PGPORT": str(url.port), "PGPASSWORD": url.password or ""}
        self.variables |= {"PGUSER": "postgres", "PGDATABASE": "sqlmesh", "ASSENT_PROJECT": "bench"}

    def stop(self) -> None:
        self.service.send_signal(signal.SIGTERM)
        self.service.wait()

    def run(self, *command: str, codes: tuple[int, ...] = (0,)) -> str:
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            # A child of this process would start with our own peak of memory.
            peak = self.folder / f"peak-{os.urandom(4).hex()}"
            timed = ["/usr/bin/time", "-qf", "%M", "-o", str(peak), *command]
            folder = self.project if self.project.exists() else self.folder
            ended = subprocess.run(timed, env=self.variables, cwd=folder, stdout=out, stderr=errors)
            self.peak_of_commands = max(self.peak_of_commands, int(peak.read_text()) / 1024)
            out.seek(0)
            errors.seek(0)
            if ended.returncode not in codes:
                sys.exit(f"{' '.join(command)}: {out.read()[-3000:]}{errors.read()[-3000:]}")
            return out.read()

    def sql(self, database: str, text: str) -> str:
        file = self.folder / "statements.sql"
        file.write_text(text)
        return self.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-d", database, "-f", str(file)).strip()

    def write_project(self, models: int, edit: str | None = None) -> None:
        command = [sys.executable, str(HERE / "make_project.py"), str(self.project), f"--models={models}"]
        self.run(*command, *([f"--edit={edit}"] if edit else []))

    def memory(self, field: str) -> float:
        """The service's, in megabytes."""
        lines = Path(f"/proc/{self.service.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024

    def measure(self, work: Callable[[], object], *, served: bool) -> Cost:
        """Memory is the largest command's peak, plus the service's if the work is `served`."""
        self.sql("postgres", "CHECKPOINT")
        Path(f"/proc/{self.service.pid}/clear_refs").write_text("5")
        self.peak_of_commands, started = 0.0, time.monotonic()
        work()
        seconds = time.monotonic() - started
        return Cost(seconds, self.peak_of_commands + (self.memory("VmHWM") if served else 0))


@contextmanager
def fresh() -> Iterator[Stage]:
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL runs as another user where this runs as root.
        os.chmod(folder, 0o755)
        stage = Stage(Path(folder))
        try:
            stage.sql("postgres", "CREATE DATABASE sqlmesh")
            yield stage
        finally:
            stage.stop()


def table(*rows: list[str]) -> None:
    head, *body = rows
    print("", *(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *body]), sep="\n", flush=True)
