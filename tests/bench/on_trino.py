"""One plan's way on a small and on a large Iceberg table. `scripts/trino-scale` starts it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import changes
from stage import Stage, fresh, table
from trino_sql import query

# The source has a thousandth more rows than are asked for, and each version leaves out another thousandth.
SOURCE = """
CREATE TABLE {raw}.events AS
SELECT id, date_add('day', id % 365, DATE '2024-01-01') AS day, id * 7919 % 100003 AS customer,
       IF(id % 25 = 0, 'refunded', 'paid') AS status, CAST(id * 31 % 20000 * 0.01 AS decimal(10, 2)) AS amount
FROM (SELECT sequential_number AS id FROM TABLE(sequence(start => 1, stop => {rows} / 1000 * 1001)))
"""
BEFORE = "SELECT id, day, customer, status, amount FROM {raw}.events WHERE id % 1001 <> 1"
AFTER = """SELECT id, day, customer, status, IF(status = 'refunded', -amount, amount) AS amount
FROM {raw}.events WHERE id % 1001 <> 2"""
COUNTS = """
SELECT count_if(b.id IS NULL) AS added, count_if(a.id IS NULL) AS removed,
       count_if(a.amount <> b.amount) AS changed, count_if(a.amount = b.amount) AS unchanged
FROM ({before}) AS b FULL JOIN ({after}) AS a ON a.id = b.id
"""
# Trino forgets a task after a quarter of an hour, so this is asked after each step.
TASKS = """
SELECT t.node_id, t.physical_input_bytes > 0, t.raw_input_rows, t.split_cpu_time_ms
FROM system.runtime.tasks AS t JOIN system.runtime.queries AS q ON q.query_id = t.query_id
WHERE q.source = 'assent' AND q.created >= from_unixtime({since})
"""


class Task(NamedTuple):
    node: str
    reads_files: bool
    rows: int
    milliseconds: int


@dataclass
class Step:
    seconds: float
    # The service's resident megabytes, every tenth of a second.
    memory: list[float]
    tasks: list[Task]

    def on(self, node: str) -> list[Task]:
        return [task for task in self.tasks if task.node == node]

    def scanned(self) -> int:
        return sum(task.rows for task in self.on("worker") if task.reads_files)

    def cells(self) -> list[str]:
        cpu = sum(task.milliseconds for task in self.on("worker")) / 1000
        quarters = [self.memory[(len(self.memory) - 1) * n // 4] for n in range(5)]
        return [
            f"{self.seconds:.0f} s",
            f"{self.scanned():,}",
            f"{cpu:.0f} s",
            f"{sum(task.rows for task in self.on('coordinator')):,}",
            " → ".join(f"{it:.0f}" for it in quarters),
            f"{max(self.memory):.0f}",
        ]


def measure(stage: Stage, work: Callable[[], object]) -> Step:
    memory, done = [stage.memory("VmRSS")], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            memory.append(stage.memory("VmRSS"))

    threading.Thread(target=watch, daemon=True).start()
    started = time.time()
    work()
    seconds = time.time() - started
    done.set()
    return Step(seconds, memory, [Task(*row) for row in query(TASKS.format(since=started))[1]])


def same(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"{what}: {found}, where {expected} was expected.")


def write_project(stage: Stage, schema: str, events: str) -> None:
    audits = "not_null(columns := (id, amount)), unique_values(columns := (id))"
    files = {
        "config.yaml": "model_defaults: {dialect: trino, start: 2024-01-01, owner: sales}",
        "models/events.sql": f"MODEL (name {schema}.events, kind FULL, grain id, audits ({audits}));{events}",
        "models/daily.sql": f"MODEL (name {schema}.daily, kind FULL, grain day);"
        f"SELECT day, SUM(amount) AS amount FROM {schema}.events GROUP BY day",
    }
    (stage.project / "models").mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        (stage.project / path).write_text(text)


def play(stage: Stage, rows: int) -> dict[str, Step]:
    raw, shop = f"raw_{rows}", f"shop_{rows}"
    before, after = BEFORE.format(raw=raw), AFTER.format(raw=raw)
    query(f"CREATE SCHEMA {raw}")
    query(SOURCE.format(raw=raw, rows=rows))
    write_project(stage, shop, before)
    lake = ["--engine=trino", f"--coordinator={os.environ['TRINO_URL']}", "--catalog=lake", "--user=assent"]
    stage.run("assent", "warehouse", "add", f"lake_{rows}", *lake)
    stage.run("assent", "project", "create", "--scheduler=false", f"--warehouse=lake_{rows}")

    steps = {"First release": measure(stage, lambda: changes.release(stage))}
    same("Rows released", query(f"SELECT count(*) FROM {shop}.events")[1], [[rows]])
    write_project(stage, shop, after)
    plan: dict[str, Any] = {}
    steps["Build, audit and diff"] = measure(stage, lambda: plan.update(changes.plan(stage)))
    steps["Promote"] = measure(stage, lambda: changes.ship(stage, plan))

    names, (counts,) = query(COUNTS.format(before=before, after=after))
    diff = next(it["rows"] for it in plan["changes"] if it["model"] == f"{shop}.events")
    same("The diff", [diff[name] for name in names], counts)
    digest = "SELECT count(*), checksum(ROW(id, day, customer, status, amount)) FROM ({})"
    same("What is served", query(digest.format(f"TABLE {shop}.events")), query(digest.format(after)))
    said = ", ".join(f"{count:,} {name}" for name, count in zip(names, counts, strict=True))
    print(f"{rows:,} rows: the diff and a join of our own both find {said}.", flush=True)
    return steps


def main(rows: int) -> None:
    if rows <= 0 or rows % 100_000:
        sys.exit("Give a multiple of 100,000.")
    played = {}
    for size in (rows // 100, rows):
        with fresh() as stage:
            played[size] = play(stage, size)
    head = ["Rows", "Step", "Time", "Rows the worker scanned", "Its CPU", "Rows through the coordinator"]
    lines = [[f"{size:,}", name, *it.cells()] for size in played for name, it in played[size].items()]
    table([*head, "Service's MB, by quarters", "Peak MB"], *lines)

    small, large = (max(max(step.memory) for step in steps.values()) for steps in played.values())
    if large > 1.25 * small:
        sys.exit(f"The service's memory grew with the data, from {small:.0f} MB to {large:.0f} MB.")
    # It reads the source to build, and both versions to compare them.
    if played[rows]["Build, audit and diff"].scanned() < 3 * rows:
        sys.exit("The worker did not read the table.")


if __name__ == "__main__":
    main(int(sys.argv[1]))
