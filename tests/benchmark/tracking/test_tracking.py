import json
import shutil
import socket
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lexboard.benchmark import ResultsFolder, RunOptions, load_gold, serve_ui, sync
from lexboard.benchmark.tracking.store import open_experiment
from lexboard.leaderboard import Details, remove, run, submit


@pytest.fixture
def options(plugin, out):
    plugins = [
        plugin("poor", "return [['x']] * len(instances)", "languages = ('en', 'es')"),
        plugin("good", "return [[self.word]] * len(instances)", "word: str = 'start'"),
        plugin("broken", "raise ValueError('oops')"),
    ]
    names = [path.stem for path in plugins]
    return RunOptions(systems=names, plugins=plugins, dataset="sample", langs=["all"], out=out)


def test_an_invocation_is_a_parent_with_a_child_per_system_and_language(options):
    run(options)
    client, experiment = open_experiment(ResultsFolder(options.out))
    runs = {run.info.run_name: run for run in client.search_runs([experiment])}
    parent = runs.pop("sample-en-test + sample-es-test")
    assert {name: run.info.status for name, run in runs.items()} == {
        "poor en": "FINISHED",
        "poor es": "FINISHED",
        "good en": "FINISHED",
        "broken (en)": "FAILED",
    }
    assert {run.data.tags["mlflow.parentRunId"] for run in runs.values()} == {parent.info.run_id}
    good = runs["good en"]
    assert good.data.metrics["ACC_1"] == pytest.approx(1 / 12)
    assert {"Recall_10", "seconds", "seconds_predict"} < set(good.data.metrics)
    assert good.data.params["word"] == "start"
    assert good.inputs.dataset_inputs[0].dataset.name == "sample-en-test"
    artifacts = Path(client.download_artifacts(good.info.run_id, ""))
    assert len((artifacts / "predictions.tsv").read_text().splitlines()) == 12
    assert json.loads((artifacts / "predictions.json").read_text())["data"][0][2:4] == [
        "start",
        True,
    ]


def children(out):
    client, experiment = open_experiment(ResultsFolder(out))
    runs = client.search_runs([experiment], "tags.system != ''")
    return sorted((run.info.run_name, run.info.status) for run in runs)


EACH_ONCE = [("good en", "FINISHED"), ("poor en", "FINISHED"), ("poor es", "FINISHED")]


def test_runs_that_a_server_missed_are_logged_later_once(options, wait_for, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    report = run(options)
    assert len(ResultsFolder(options.out).runs()) == 3
    assert report.failures[-1].name == "Logging to MLflow"

    other = replace(options, systems=["good"], langs=["en"])
    with monkeypatch.context() as local, ExitStack() as stack:
        local.delenv("MLFLOW_TRACKING_URI")
        stack.enter_context(serve_ui(options.out, port))
        assert children(options.out) == []
        local.undo()
        wait_for(lambda: run(other).is_ok)
        assert run(other).is_ok and sync(options.out) is None
        assert children(options.out) == EACH_ONCE


def test_logging_that_is_cut_short_is_replaced_by_a_whole_run(options, monkeypatch):
    from mlflow import MlflowClient

    with monkeypatch.context() as dying:
        dying.setattr(MlflowClient, "log_artifact", None)
        run(options)
    assert children(options.out) == [("poor en", "RUNNING")]
    run(options)
    assert children(options.out) == EACH_ONCE


def test_a_removal_that_the_store_missed_reaches_it_later(out, write, monkeypatch):
    from mlflow import MlflowClient

    gold = load_gold("sample")
    file = write("run.tsv", "\n".join(f"{e.sentence}\t{e.target}\tx" for e in gold.examples))
    submit(file, Details("Mine"), gold, out)
    with monkeypatch.context() as dying:
        dying.setattr(MlflowClient, "delete_run", None)
        assert remove("Mine", gold, out).name == "Logging to MLflow"
    assert children(out) == [("Mine en", "FINISHED")]
    assert sync(out) is None and children(out) == []
    submit(file, Details("Mine"), gold, out)
    submit(file, Details("Other"), gold, out)
    assert [name for name, _ in children(out)] == ["Mine en", "Other en"]


def test_a_deleted_database_is_filled_again_and_another_store_only_on_request(options, monkeypatch):
    results = ResultsFolder(options.out)
    empty = shutil.copy(results.mlflow_path, options.out / "other.db")
    run(options)
    results.mlflow_path.unlink()
    other = replace(options, systems=["good"], langs=["en"])
    run(other)
    assert children(options.out) == EACH_ONCE
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{empty}")
    run(other)
    assert children(options.out) == EACH_ONCE[:1]
    sync(options.out)
    assert children(options.out) == EACH_ONCE


def test_the_ui_opens_on_the_runs_best_first(options, page):
    run(options)
    run(replace(options, cache=False))
    with serve_ui(options.out, port=0) as address:
        page.goto(address)
        expect(page.locator("[row-index='0']").get_by_text("good en")).to_be_visible(timeout=60_000)
        expect(page.get_by_text("0.083", exact=False).first).to_be_visible()
        expect(page.get_by_text("good en")).to_have_count(1)
