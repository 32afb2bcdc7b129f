import json
import subprocess
import sys

import pytest

from lexboard.benchmark import DATASETS

SAMPLE = DATASETS["sample"].files["en", "test"]
CHATTY = "print('[bold]hello'); return [['start']] * len(instances)"


def test_run_prints_only_json_and_a_failure_sets_the_exit_status(lexboard, plugin, tmp_path):
    plugins = ["--plugin", plugin("chatty", CHATTY), "--plugin", plugin("broken", "1 / 0")]
    done = lexboard("run", "broken", "chatty", *plugins, "--dataset", "sample", "--json")
    (result,) = json.loads(done.stdout)
    assert done.returncode == 1
    assert "broken (en) failed: ZeroDivisionError" in done.stderr
    assert (result["system"], result["lang"], result["instances"]) == ("chatty", "en", 12)
    scored = lexboard("score", result["predictions"], "--dataset", "sample", "--json")
    assert json.loads(scored.stdout)["metrics"] == result["metrics"]
    assert (tmp_path / "lexboard-results/site/index.html").exists()


def test_quick_falls_back_to_the_sample_and_other_runs_fail(lexboard, plugin, offline, out):
    command = ["run", "chatty", "--plugin", plugin("chatty", CHATTY), "--out", out]
    failed = lexboard(*command)
    assert failed.returncode == 1
    for part in ("tsar2022_en_test_gold.tsv", "https://", "LEXBOARD_DATA"):
        assert part in failed.stderr
    quick = lexboard(*command, "--quick")
    assert quick.returncode == 0
    assert "Using the built-in dataset 'sample'" in quick.stderr
    assert "0.0833" in quick.stdout
    assert "index.html" in quick.stderr and "lexboard ui" in quick.stderr


def test_wrong_input_exits_with_two_and_no_traceback(lexboard):
    done = lexboard("score", "[missing].tsv", "--dataset", "sample")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "Error: Cannot read [missing].tsv: No such file or directory.\n"


def test_an_installed_package_adds_systems_by_entry_point(lexboard, plugin, tmp_path, monkeypatch):
    plugin("packaged", CHATTY)
    (info := tmp_path / "packaged-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: packaged\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[lexboard.systems]\npackaged = packaged\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "packaged" in [s["name"] for s in json.loads(lexboard("systems", "--json").stdout)]


@pytest.mark.parametrize(
    "arguments", [["--help"], ["systems"], ["datasets"], ["score", SAMPLE, "--gold", SAMPLE]]
)
def test_light_commands_import_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-c", "from lexboard.cli import main; main()"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "datasets", "evaluate", "mlflow", "spacy"}


def test_simplify_takes_many_rows_from_standard_input(plugin, start):
    file = plugin("loud", "return [[i.target.upper()] for i in instances]")
    options = ["--system", "loud", "--plugin", file, "--file", "-"]
    process = start("lexboard", "simplify", *options, stdin=subprocess.PIPE)
    printed, _ = process.communicate("The big dog.,big\nThe mice hid.,mouse\n")
    assert printed == "The big dog.\tbig\tBIG\nThe mice hid.\tmouse\tMICE\n"
