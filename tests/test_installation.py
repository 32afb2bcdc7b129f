import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_wheel_installs_one_package_that_runs_outside_the_checkout(data, out, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "*.egg-info", "lexboard-*", "build", "typings"),
    )
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source)
    shutil.rmtree(source)
    venv.create(environment)
    python, (wheel,) = environment / "bin/python", tmp_path.glob("*.whl")
    call(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    (packages,) = environment.glob("lib/*/site-packages")
    assert [p.name for p in packages.iterdir() if p.suffix != ".dist-info"] == ["lexboard"]
    # The libraries come from here. The editable install does not, since it needs its .pth file.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    where = call(python, "-c", "import lexboard.cli as cli; print(cli.__file__)", cwd=tmp_path)
    assert Path(where).is_relative_to(environment)
    lexboard = environment / "bin/lexboard"
    (result,) = json.loads(call(lexboard, "run", "ppdb", "--json", "--out", out, cwd=tmp_path))
    assert result["instances"] == 373
    assert "fusion (recorded)" in (out / "site/index.html").read_text()
    assert "Published" in call(lexboard, "reproduce", cwd=tmp_path)
    assert (packages / "lexboard/systems/builtin/fusion/data/weights.json").exists()


def test_after_fetch_a_run_opens_no_connection(data, lexboard, out, monkeypatch):
    assert lexboard("fetch", "base", "tuner").returncode == 0
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name in ("http_proxy", "https_proxy", "HF_ENDPOINT"):
            monkeypatch.setenv(name, address)
        done = lexboard("run", "base", "tuner", "--limit", 3, "--out", out)
        assert done.returncode == 0, done.stderr
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
