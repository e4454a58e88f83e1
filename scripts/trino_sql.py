#!/usr/bin/env python3
"""Runs statements on a Trino that asks for no credentials, and prints their rows.

Usage: trino_sql.py [--csv] SQL...   TRINO_URL and TRINO_CATALOG say where, and TRINO_USER as whom.
"""

import csv
import json
import os
import sys
import urllib.request
from typing import Any


class Refused(Exception):
    """Trino's own account of why a statement failed."""


def query(sql: str) -> tuple[list[str], list[list[Any]]]:
    """Gives the columns' names and the rows. A statement that is no query has neither."""
    headers = {
        "X-Trino-User": os.environ.get("TRINO_USER", "trial"),
        "X-Trino-Catalog": os.environ.get("TRINO_CATALOG", "lake"),
        "X-Trino-Time-Zone": "UTC",
        "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
    }
    http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"{os.environ['TRINO_URL']}/v1/statement", sql.encode(), headers)
    page = json.load(http.open(request, timeout=120))
    rows: list[list[Any]] = []
    while "nextUri" in page:
        page = json.load(http.open(page["nextUri"], timeout=120))
        rows += page.get("data") or []
    if "error" in page:
        raise Refused(page["error"]["message"])
    if "updateType" in page:
        return [], []
    return [column["name"] for column in page["columns"]], rows


def print_table(names: list[str], rows: list[list[Any]]) -> None:
    lines = [names, *(["" if value is None else str(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print(" | ".join(value.rjust(width) for value, width in zip(line, widths, strict=True)))


def main(arguments: list[str]) -> None:
    as_csv = arguments[:1] == ["--csv"]
    if not arguments[as_csv:] or "TRINO_URL" not in os.environ:
        sys.exit(__doc__)
    for sql in arguments[as_csv:]:
        try:
            names, rows = query(sql)
        except (Refused, OSError) as error:
            sys.exit(f"{error}\nin: {sql}")
        if names and as_csv:
            csv.writer(sys.stdout, lineterminator="\n").writerows([names, *rows])
        elif names:
            print_table(names, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
