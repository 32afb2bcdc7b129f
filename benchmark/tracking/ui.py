"""Serving MLflow's interface on a results folder."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from lexboard.benchmark.results.folder import DEFAULT_FOLDER, ResultsFolder
from lexboard.benchmark.tracking.store import VIEW, open_experiment, tracking_uri
from lexboard.benchmark.tracking.tracker import Tracker
from lexboard.systems import InputError, LexboardError

_HOST = "127.0.0.1"
_START_SECONDS = 120
_UNUSED_SERVICES = ("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "MLFLOW_ENABLE_AI_GATEWAY")


@contextmanager
def serve_ui(out: Path | str = DEFAULT_FOLDER, port: int = 5000) -> Iterator[str]:
    """Serve MLflow on loopback until the block ends, and give the address of the runs table.

    If the port is taken, a free one is used. A remote tracking server serves its own interface.
    """
    results = ResultsFolder(out)
    uri = tracking_uri(results)
    if not (results.mlflow_path.exists() or (results.path / "runs").exists()):
        raise InputError(f"There are no runs in {results.path}. Try `lexboard run --quick` first.")
    with Tracker(results, ""):
        _, experiment = open_experiment(results)
    if uri.startswith(("http://", "https://")):
        yield _runs_table(uri.rstrip("/"), experiment)
        return
    port = _free_port(port)
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", uri]
    command += ["--host", _HOST, "--port", str(port), "--workers", "1"]
    environment = os.environ | dict.fromkeys(_UNUSED_SERVICES, "false")
    log_path = results.path / "mlflow-ui.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            command, cwd=results.path, env=environment, stdout=log, stderr=log
        ) as server,
    ):
        try:
            if not _comes_up(server, port):
                raise LexboardError(f"MLflow's server did not start. See {log_path}.")
            yield _runs_table(f"http://{_HOST}:{port}", experiment)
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


def _runs_table(server: str, experiment: str) -> str:
    query = urlencode({"viewStateShareKey": VIEW, "workflowType": "machine_learning"})
    return f"{server}/#/experiments/{experiment}/runs?{query}"
