"""Times Assent beside SQLMesh. `scripts/bench` starts it."""

import argparse
import time

import changes
import rows
import service
import stage

PARTS = ["sqlmesh", "service", "rest", "diff", "growth"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=1000, help="a multiple of 10")
    parser.add_argument("--skip", nargs="+", default=[], choices=PARTS)
    arguments = parser.parse_args()
    models, parts = arguments.models, set(PARTS) - set(arguments.skip)

    with stage.fresh() as here:
        versions = [here.run(tool, "--version").strip() for tool in ("assent", "sqlmesh")]
        print("{}, SQLMesh {}, PostgreSQL {}".format(*versions, here.sql("postgres", "SHOW server_version")))
        print(f"\nThe service starts with {here.memory('VmRSS'):.0f} MB.", flush=True)
        changes.prepare(here, models)
        ours = changes.of_assent(here, models)
        if "service" in parts:
            service.status(here, models)
            service.history(here)
        resting = time.monotonic()
        if "sqlmesh" in parts:
            costs = zip(changes.WORK, changes.of_sqlmesh(here, models), ours, strict=True)
            lines = [[work, str(a), str(b), f"{a.seconds / b.seconds:.1f}"] for work, a, b in costs]
            stage.table([f"{models:,} models", "SQLMesh", "Assent", "Times faster"], *lines)
            changes.check_same_rows(here)
        if "rest" in parts:
            service.rest(here, resting)

    if "diff" in parts:
        with stage.fresh() as here:
            changes.prepare(here, 10)
            rows.report(here, with_sqlmesh="sqlmesh" in parts)

    if "growth" in parts:
        with stage.fresh() as here:
            changes.prepare(here, 10 * models)
            costs = zip(changes.WORK, ours, changes.of_assent(here, 10 * models), strict=True)
            lines = [
                [work, str(b), f"{b.seconds / a.seconds:.1f}", f"{b.megabytes / a.megabytes:.1f}"]
                for work, a, b in costs
            ]
            stage.table([f"{10 * models:,} models", "Assent", "Time grows", "Memory grows"], *lines)


if __name__ == "__main__":
    main()
