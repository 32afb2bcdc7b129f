import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from lexboard.benchmark import ResultsFolder
from lexboard.systems import UnavailableError, list_systems, registry

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

_DATA = Path(os.environ.get("LEXBOARD_DATA") or Path(__file__).parents[2] / "shared/data").resolve()


def _require(is_present, reason):
    if not is_present:
        (pytest.fail if os.environ.get("LEXBOARD_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory, worker_id):
    """No test reads the user's cache or MLflow server."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEXBOARD_CACHE", str(shared / "cache"))
        patch.setenv("LEXBOARD_DATA", str(_DATA))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", list_systems())


@pytest.fixture(scope="session")
def data():
    _require((_DATA / "official_scorer.tsv").exists(), f"needs the real data in {_DATA}")
    return _DATA


@pytest.fixture(scope="session")
def downloaded():
    def fetch(resource):
        try:
            return resource.fetch()
        except UnavailableError as error:
            _require(False, str(error))

    return fetch


@pytest.fixture(scope="session")
def program():
    def find(name):
        _require(shutil.which(name), f"needs {name} on PATH")
        return shutil.which(name)

    return find


@pytest.fixture
def dead_port():
    """A port on loopback that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def offline(monkeypatch, tmp_path, dead_port):
    """No data on this machine, and every download is refused."""
    monkeypatch.delenv("LEXBOARD_DATA")
    monkeypatch.setenv("LEXBOARD_CACHE", str(tmp_path / "empty-cache"))
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{dead_port}")
    monkeypatch.setenv("no_proxy", "localhost")


@pytest.fixture
def out(tmp_path):
    results = ResultsFolder(tmp_path / "results")
    results.create()
    return results.path


@pytest.fixture
def released(tmp_path):
    """A folder as release 0.2.0 left it. `released/README.md` says what it holds."""
    shutil.unpack_archive(Path(__file__).parent / "released/0.2.0.zip", tmp_path / "released")
    return tmp_path / "released"


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def plugin(write):
    """Writes a plug-in with one system, whose `predict` has this body."""

    def write_plugin(name, body, members="pass"):
        return write(
            f"{name}.py",
            "from pathlib import Path\n"
            "from lexboard.systems import *\n"
            f"@register({name!r})\n"
            "class System(Submission):\n"
            '    """For tests."""\n'
            f"    {members}\n"
            "    def predict(self, instances):\n"
            f"        {body}\n",
        )

    return write_plugin


@pytest.fixture
def plug_ins_apart(plugin, tmp_path):
    """Two plug-ins whose folders each have this module, from which they take their own names."""

    def write_plug_ins(module):
        files = []
        for name in ("north", "south"):
            helper = tmp_path / name / f"{module.replace('.', '/')}.py"
            helper.parent.mkdir(parents=True)
            helper.write_text(f"WORD = {name!r}")
            body = f"import {module}; return [[{module}.WORD, self.early]] * len(instances)"
            file = plugin(name, body, f"from {module} import WORD as early")
            files.append(file.rename(tmp_path / name / file.name))
        return files

    return write_plug_ins


@pytest.fixture
def lexboard(tmp_path):
    """Runs the installed command in a scratch folder."""

    def run(*arguments):
        command = [Path(sys.executable).with_name("lexboard"), *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    return run


@pytest.fixture(scope="session")
def browser(program):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # The default is too short for a busy machine.
    executable = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        yield context.new_page()


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait


@pytest.fixture
def start(tmp_path):
    """Starts an installed program in a scratch folder, and ends it and its children afterwards."""
    started = []

    def start_program(name, *arguments, **options):
        command = [Path(sys.executable).with_name(name), *map(str, arguments)]
        options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        started.append(subprocess.Popen(command, text=True, start_new_session=True, **options))
        return started[-1]

    yield start_program
    for process in started:
        with suppress(ProcessLookupError), process:
            os.killpg(process.pid, signal.SIGKILL)
