"""The keyed diff, beside the bare join that only counts."""

import json
import sys

from changes import median
from stage import HERE, Cost, Stage, table

ROWS = 5_000_000


def load(stage: Stage, database: str, rows: int) -> None:
    tables = (HERE / "diff.sql").read_text().replace(str(ROWS), str(rows))
    stage.sql(database, f"SET client_min_messages = error; DROP SCHEMA IF EXISTS bench CASCADE; {tables}")


def of_assent(stage: Stage) -> tuple[Cost, Cost]:
    """Assent's diff and the bare join, by turns, so that both meet the same machine."""
    counts = set()

    def diff() -> None:
        command = ("assent", "diff", "bench.before", "bench.after", "--key", "id", "--json")
        rows = json.loads(stage.run(*command))["rows"]
        counts.add(f"{rows['added']}|{rows['removed']}|{rows['changed']}")

    def join() -> None:
        counts.add(stage.sql(stage.warehouse, (HERE / "diff_limit.sql").read_text()))

    pairs = [(stage.measure(diff, served=True), stage.measure(join, served=False)) for _ in range(3)]
    if len(counts) != 1:
        sys.exit(f"The counts differ: {counts}")
    return median([ours for ours, _ in pairs]), median([bare for _, bare in pairs])


def report(stage: Stage, *, with_sqlmesh: bool) -> None:
    lines = []
    for rows in (ROWS // 10, ROWS):
        load(stage, stage.warehouse, rows)
        ours, bare = of_assent(stage)
        ratio = ours.seconds / bare.seconds
        lines.append([f"{rows:,}", str(ours), f"{bare.seconds:.1f} s", f"{ratio:.2f}", ""])
    if with_sqlmesh:
        load(stage, "sqlmesh", ROWS)
        command = ("sqlmesh", "table_diff", "bench.before:bench.after", "--on", "id")
        lines[-1][-1] = str(stage.measure(lambda: stage.run(*command), served=False))
    table(["Rows", "Assent", "`diff_limit.sql`", "Ratio", "SQLMesh"], *lines)
