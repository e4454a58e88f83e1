"""The same five pieces of work, by each tool, on a project of any size."""

import json
import sys
from typing import Any

from stage import Cost, Stage

WORK = ["Load and analyse", "First release", "Plan with no change", "`--edit column`", "`--edit filter`"]


def plan(stage: Stage) -> Any:
    return json.loads(stage.run("assent", "plan", "--json", codes=(0, 3)))


def release(stage: Stage) -> None:
    ship(stage, plan(stage))


def ship(stage: Stage, report: Any) -> None:
    """Has every owner approve, and promotes."""
    for approval in report["approvals"]:
        asked = next(it for it in report["requirements"] if it["product"] == approval["product"])
        accept = [f"--accept={finding}" for finding in asked["must_accept"]]
        flags = ["--as", approval["owners"][0], "--digest", report["digest"], "-m", "Fine.", *accept]
        stage.run("assent", "approve", report["id"], *flags)
    stage.run("assent", "promote", report["id"])


def prepare(stage: Stage, models: int) -> None:
    stage.write_project(models)
    for database in (stage.warehouse, "sqlmesh"):
        stage.sql(database, (stage.project / "raw.sql").read_text())
    stage.run("assent", "project", "create", "--scheduler", "false")


def of_assent(stage: Stage, models: int) -> list[Cost]:
    stage.write_project(models)
    checks = [stage.measure(lambda: stage.run("assent", "check"), served=False) for _ in range(5)]
    costs = [noted("Assent", median(checks))]
    costs.append(noted("Assent", stage.measure(lambda: release(stage), served=True)))
    costs.append(noted("Assent", median([stage.measure(lambda: plan(stage), served=True) for _ in range(3)])))
    for edit in ("column", "filter"):
        stage.write_project(models, edit)
        costs.append(noted("Assent", stage.measure(lambda: release(stage), served=True)))
    return costs


def of_sqlmesh(stage: Stage, models: int) -> list[Cost]:
    def cost(*command: str) -> Cost:
        return noted("SQLMesh", stage.measure(lambda: stage.run("sqlmesh", *command), served=False))

    apply = ("plan", "--auto-apply", "--no-prompts")
    stage.write_project(models)
    # Each leaves its cache of models to the next.
    costs = [cost("dag", str(stage.folder / "dag.html")), cost(*apply), cost(*apply)]
    for edit in ("column", "filter"):
        stage.write_project(models, edit)
        costs.append(cost(*apply))
    return costs


def check_same_rows(stage: Stage) -> None:
    sql = r"""
        SELECT format('SELECT %L, count(*), sum(hashtextextended(t::text, 0)) FROM %I.%I t',
                      viewname, schemaname, viewname)
        FROM pg_views WHERE schemaname ~ '^(stg|l[0-9])$' ORDER BY viewname \gexec"""
    ours, theirs = (stage.sql(database, sql).splitlines() for database in (stage.warehouse, "sqlmesh"))
    if not ours or ours != theirs:
        sys.exit(f"The two tools serve different rows: {sorted(set(ours) ^ set(theirs))[:4]}")
    print(f"\nBoth serve the same rows in {len(ours):,} views.")


def median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def noted(tool: str, cost: Cost) -> Cost:
    print(f"{tool}: {cost}", file=sys.stderr, flush=True)
    return cost
