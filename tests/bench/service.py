"""The service, once the project is released: status under load, a long history, and rest."""

import json
import re
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from urllib.request import ProxyHandler, Request, build_opener

import changes
from stage import HERE, Stage, table

PROJECT = "/v1/projects/bench"
STATUS = f"{PROJECT}/products/team_0/status"
LISTS = [f"{PROJECT}/plans", f"{PROJECT}/releases", f"{PROJECT}/runs", "/v1/inbox"]


def get(stage: Stage, path: str) -> bytes:
    request = Request(stage.url + path, headers={"Authorization": f"Bearer {stage.token}"})
    with build_opener(ProxyHandler({})).open(request) as answer:
        return bytes(answer.read())


def load(stage: Stage, meanwhile: Callable[[], object]) -> list[str]:
    header = f"Authorization: Bearer {stage.token}"
    command = ["wrk", "-t1", "-c16", "-d1h", "--latency", "-H", header, stage.url + STATUS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            meanwhile()
        finally:
            wrk.send_signal(signal.SIGINT)
        out = wrk.communicate()[0]
    rate, slow = re.search(r"Requests/sec: +([\d.]+)", out), re.search(r"99% +([\d.]+)(us|ms|s)", out)
    if not rate or not slow or "Non-2xx" in out or "Socket errors" in out:
        sys.exit(out)
    return [f"{float(rate[1]):,.0f}", f"{float(slow[1]) * {'us': 0.001, 'ms': 1, 's': 1000}[slow[2]]:.1f} ms"]


def status(stage: Stage, models: int) -> None:
    get(stage, STATUS)
    alone = load(stage, lambda: time.sleep(10))
    stage.write_project(models)
    building = threading.Thread(target=changes.plan, args=[stage])
    building.start()
    while not json.loads(get(stage, f"{PROJECT}/plans?status=building"))["items"]:
        time.sleep(0.05)
    beside = load(stage, building.join)
    stage.write_project(models, "filter")
    table(["Product status", "Requests a second", "p99"], ["Alone", *alone], ["While a plan builds", *beside])


def latencies(stage: Stage) -> list[float]:
    def of(path: str) -> float:
        started = time.monotonic()
        get(stage, f"{path}?limit=2")
        return time.monotonic() - started

    plans = changes.median([stage.measure(lambda: changes.plan(stage), served=True) for _ in range(5)])
    return [*(statistics.median(of(path) for _ in range(51)) for path in LISTS), plans.seconds]


def history(stage: Stage) -> None:
    for _ in range(2):
        stage.run("assent", "run", "--select", "stg.m1")
    before = latencies(stage)
    stage.sql("assent_state", (HERE / "history.sql").read_text())
    names = ["Plans", "Releases", "Runs", "Inbox", "Plan with no change"]
    times = zip(names, before, latencies(stage), strict=True)
    rows = [[name, f"{old * 1000:.1f} ms", f"{new * 1000:.1f} ms"] for name, old, new in times]
    table(["", "3 releases, 2 runs", "10,000 releases, 100,000 runs"], *rows)


def rest(stage: Stage, since: float) -> None:
    time.sleep(max(0, since + 360 - time.monotonic()))
    print(f"\nAfter six minutes of rest the service holds {stage.memory('VmRSS'):.0f} MB.", flush=True)
