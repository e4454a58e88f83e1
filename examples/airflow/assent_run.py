"""Starts a run in Assent, waits for it, and fails with it.

It needs an HTTP connection `assent`, whose extra is {"Authorization": "Bearer TOKEN"}, with a
releaser's token. Create the project with `--scheduler false`, so that only Airflow starts runs.
"""

from datetime import UTC, datetime, timedelta

from airflow.providers.http.operators.http import HttpOperator
from airflow.providers.http.sensors.http import HttpSensor
from airflow.sdk import DAG
from airflow.sdk.exceptions import AirflowFailException
from requests import Response

PROJECT = "v1/projects/shop"

# A retry of the task gets the run that its first try started. Clearing the DAG run starts another.
KEY = "{{ dag.dag_id }} {{ run_id }} {{ dag_run.clear_number }}"


def id_of(response: Response) -> str:
    return str(response.json()["id"])


def has_ended(response: Response) -> bool:
    run = response.json()
    if run["status"] == "failed":
        # Asking again would get the same answer, so this is not retried.
        raise AirflowFailException(f"Run {run['id']} failed: {run['error']}")
    return bool(run["status"] == "succeeded")


with DAG(
    "assent_run",
    schedule="30 0 * * *",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 3, "retry_delay": timedelta(minutes=1)},
):
    start = HttpOperator(
        task_id="start",
        http_conn_id="assent",
        endpoint=f"{PROJECT}/environments/prod/runs",
        headers={"Idempotency-Key": KEY},
        response_filter=id_of,
    )
    wait = HttpSensor(
        task_id="wait",
        http_conn_id="assent",
        endpoint=f"{PROJECT}/runs/{start.output}",
        request_params={"wait": 50},
        response_check=has_ended,
        poke_interval=10,
        timeout=timedelta(hours=12),
    )
    start >> wait
