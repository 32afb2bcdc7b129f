"""Serving MLflow's interface on a results folder."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from lexboard.benchmark.results.folder import DEFAULT_FOLDER, ResultsFolder
from lexboard.benchmark.tracking.store import Store
from lexboard.benchmark.tracking.tracker import Tracker
from lexboard.benchmark.tracking.views import first_view
from lexboard.systems import InputError, LexboardError

_HOST = "127.0.0.1"
_START_SECONDS = 120
_START_PAGE = "/leaderboard"
_STORE_VARIABLES = ("MLFLOW_BACKEND_STORE_URI", "MLFLOW_TRACKING_URI")
_UNUSED_SERVICES = ("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "MLFLOW_ENABLE_AI_GATEWAY")


@contextmanager
def serve_ui(out: Path | str = DEFAULT_FOLDER, port: int = 5000) -> Iterator[str]:
    """Serve MLflow on loopback until the block ends, and give the address of the runs table.

    If the port is taken, a free one is used. A remote tracking server serves its own interface.
    """
    results = ResultsFolder(out)
    if not (results.mlflow_path.exists() or (results.path / "runs").exists()):
        raise InputError(f"There are no runs in {results.path}. Try `lexboard run --quick` first.")
    store = Store.of(results)
    if store.uri.startswith("databricks"):
        raise InputError(f"Open the experiment {store.experiment} in your Databricks workspace.")
    with Tracker(results) as tracker:
        tracker.connect()
    if tracker.failure:
        raise LexboardError(f"Cannot open MLflow. {tracker.failure.reason}")
    client, experiment = store.open()
    view = first_view(client, experiment)
    if store.uri.startswith(("http://", "https://")):
        query = {"workflowType": "machine_learning"} | ({"viewStateShareKey": view} if view else {})
        yield f"{store.uri}/#/experiments/{experiment}/runs?{urlencode(query)}"
        return
    with _server(store, _free_port(port)) as server:
        yield f"{server}{_START_PAGE}?{urlencode({'experiment': experiment, 'view': view})}"


def create_app() -> Any:
    """MLflow's server with one more page. `mlflow server --app-name lexboard` calls this."""
    from mlflow.server.fastapi_app import create_fastapi_app
    from starlette.responses import HTMLResponse
    from starlette.routing import Route

    page = (Path(__file__).parent / "templates" / "start.html").read_text()
    app = create_fastapi_app()
    app.router.routes.insert(0, Route(_START_PAGE, lambda _: HTMLResponse(page)))
    return app


@contextmanager
def _server(store: Store, port: int) -> Iterator[str]:
    command = [sys.executable, "-m", "mlflow", "server", "--app-name", "lexboard"]
    command += ["--host", _HOST, "--port", str(port), "--workers", "1"]
    # Not an argument, which other users could read: the address may hold a password.
    environment = os.environ | dict.fromkeys(_STORE_VARIABLES, store.uri)
    environment |= dict.fromkeys(_UNUSED_SERVICES, "false")
    # Only a SQLite file's path has been made absolute.
    folder = store.results.path if store.file else None
    log_path = store.results.path / "mlflow-ui.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            if not _comes_up(server, port):
                raise LexboardError(f"MLflow's server did not start. See {log_path}.")
            yield f"http://{_HOST}:{port}"
        finally:
            server.terminate()


def _free_port(preferred: int) -> int:
    try:
        listener = socket.create_server((_HOST, preferred))
    except OSError:
        listener = socket.create_server((_HOST, 0))
    with listener:
        return int(listener.getsockname()[1])


def _comes_up(server: "subprocess.Popen[bytes]", port: int) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((_HOST, port)) == 0:
                return True
        time.sleep(0.2)
    return False
