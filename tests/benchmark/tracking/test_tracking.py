import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lexboard.benchmark import ResultsFolder, RunOptions, Success, load_gold, serve_ui, sync
from lexboard.benchmark.tracking.store import Store
from lexboard.benchmark.tracking.tracker import Tracker
from lexboard.leaderboard import Details, remove, run, submit
from lexboard.systems import LexboardError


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
    client, experiment = Store.of(ResultsFolder(options.out)).open()
    runs = {run.info.run_name: run for run in client.search_runs([experiment])}
    parent = runs.pop("sample-en-test + sample-es-test")
    assert {name: run.info.status for name, run in runs.items()} == {
        "poor on sample-en-test": "FINISHED",
        "poor on sample-es-test": "FINISHED",
        "good on sample-en-test": "FINISHED",
        "broken (en)": "FAILED",
    }
    assert {run.data.tags["mlflow.parentRunId"] for run in runs.values()} == {parent.info.run_id}
    good = runs["good on sample-en-test"]
    assert good.data.metrics["ACC_1"] == pytest.approx(1 / 12)
    assert {"Recall_10", "seconds", "seconds_predict"} < set(good.data.metrics)
    assert good.data.params["word"] == "start"
    assert good.data.tags["command"].startswith("lexboard run good --plugin good.py --dataset")
    dataset = good.inputs.dataset_inputs[0].dataset
    assert dataset.name == "sample-en-test"
    assert json.loads(dataset.source) == {"tags": {"mlflow.source.name": "lexboard"}}
    artifacts = Path(client.download_artifacts(good.info.run_id, ""))
    assert len((artifacts / "predictions.tsv").read_text().splitlines()) == 12
    assert json.loads((artifacts / "predictions.json").read_text())["data"][0][2:4] == [
        "start",
        True,
    ]


def logged(out, query="tags.system != ''"):
    client, experiment = Store.of(ResultsFolder(out)).open()
    return client.search_runs([experiment], query)


def names(out):
    return sorted(each.data.tags["system"] for each in logged(out))


@pytest.fixture
def enter(write):
    """Submits a file under a name."""
    gold = load_gold("sample")
    file = write("run.tsv", "\n".join(f"{e.sentence}\t{e.target}\tx" for e in gold.examples))
    return lambda out, name, **details: submit(file, Details(name, **details), gold, out, True)


@pytest.fixture
def shared(tmp_path):
    """The address of a store outside the results folder."""
    return f"sqlite:///{tmp_path / 'shared.db'}"


def test_runs_that_a_store_missed_are_logged_later_once(out, enter, shared, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", shared)
    with monkeypatch.context() as down:
        down.setattr("mlflow.MlflowClient.get_experiment_by_name", None)
        assert "Check MLFLOW_TRACKING_URI" in enter(out, "Early").failure.reason
    assert enter(out, "Late", team="A lab", link="https://example.org/a").failure is None
    assert sync(out) is None and names(out) == ["Early", "Late"]
    tags = logged(out, "tags.system = 'Late'")[0].data.tags
    assert (tags["team"], tags["link"]) == ("A lab", "https://example.org/a")


def test_a_server_that_is_down_loses_no_result(out, enter, dead_port, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{dead_port}")
    assert enter(out, "Mine").failure.name == "Logging to MLflow"
    assert len(ResultsFolder(out).runs()) == 1
    assert "sync" not in sync(out).reason.replace(str(out), "")


def test_logging_that_is_cut_short_is_replaced_by_a_whole_run(out, enter, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as dying, pytest.raises(KeyboardInterrupt):
        dying.setattr("mlflow.MlflowClient.log_artifact", interrupt)
        enter(out, "First")
    assert [each.info.status for each in logged(out)] == ["RUNNING"]
    enter(out, "Second")
    assert [each.info.status for each in logged(out)] == ["FINISHED"] * 2


def test_any_name_of_a_count_is_logged_and_replaces_no_score(plugin, out):
    counts = "[self.runtime.count(n, 7) for n in ('hits@10', 'hits 10', '../a+b', 'ACC_1')]"
    file = plugin("counting", f"{counts}; return [['x']] * len(instances)")
    assert run(RunOptions(systems=["counting"], plugins=[file], dataset="sample", out=out)).is_ok
    metrics = logged(out)[0].data.metrics
    assert [metrics[key] for key in ("hits_10", "hits_10_", "___a_b", "ACC_1_")] == [7] * 4
    assert metrics["ACC_1"] == 0


def test_a_run_that_is_refused_holds_up_no_other(out, enter, monkeypatch):
    from mlflow import MlflowClient

    def refuse(self, run_id, path, *rest, log=MlflowClient.log_artifact):
        assert "Odd" not in str(path), "Not this one"
        log(self, run_id, path, *rest)

    with monkeypatch.context() as picky:
        picky.setattr(MlflowClient, "log_artifact", refuse)
        assert "Odd on sample-en-test was not logged" in enter(out, "Odd").failure.reason
        assert enter(out, "Plain").failure is None
        assert names(out) == ["Plain"]
        assert "Not this one" in sync(out).reason
    assert sync(out) is None and names(out) == ["Odd", "Plain"]


def test_a_store_that_matches_the_folder_is_not_opened(out, enter, monkeypatch):
    enter(out, "Mine")
    monkeypatch.setattr("mlflow.MlflowClient", None)
    results = ResultsFolder(out)
    with Tracker(results) as tracker:
        tracker.log(Success(results.runs()[0], {}))
    assert tracker.failure is None


def test_another_store_gets_earlier_runs_only_on_request(out, enter, shared, monkeypatch):
    enter(out, "Private")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", shared)
    enter(out, "Open")
    assert names(out) == ["Open"]
    assert sync(out) is None and names(out) == ["Open", "Private"]


def test_a_removal_reaches_every_store_and_spares_other_folders(
    out, enter, shared, tmp_path, monkeypatch
):
    other = tmp_path / "other"
    enter(out, "Mine")
    with monkeypatch.context() as team:
        team.setenv("MLFLOW_TRACKING_URI", shared)
        sync(out)
        enter(other, "Mine", team="Other")
        enter(shutil.copytree(out, tmp_path / "copy"), "Of the copy")
    remove("Mine", load_gold("sample"), out)
    assert names(out) == []
    monkeypatch.setenv("MLFLOW_TRACKING_URI", shared)
    assert sync(out) is None and names(out) == ["Mine", "Of the copy"]
    tags = logged(out, "tags.system = 'Mine'")[0].data.tags
    assert (tags["team"], tags["latest"]) == ("Other", "true")


def test_removing_a_system_removes_its_earlier_runs_too(options):
    good = replace(options, systems=["good"], langs=["en"], cache=False)
    run(good)
    run(good)
    assert sorted(each.data.tags["latest"] for each in logged(good.out)) == ["false", "true"]
    remove("good", load_gold("sample"), good.out)
    assert logged(good.out, "") == []


def test_clearing_a_folder_deletes_no_run_of_a_shared_store(options, shared, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", shared)
    (success,) = run(replace(options, systems=["good"])).successes
    shutil.rmtree(success.run.folder)
    assert sync(options.out) is None and names(options.out) == ["good"]


def test_the_experiment_and_a_relative_database_can_be_named(
    out, enter, shared, tmp_path, monkeypatch
):
    from mlflow import MlflowClient

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///shared.db")
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "/Users/me/words")
    enter(out, "Mine")
    assert Store.of(ResultsFolder(out)).uri == shared
    client = MlflowClient(shared)
    experiment = client.get_experiment_by_name("/Users/me/words").experiment_id
    assert len(client.search_runs([experiment], "tags.system = 'Mine'")) == 1
    assert client.get_experiment_by_name("lexboard") is None


def test_a_new_database_holds_no_path_but_its_own(tmp_path):
    for results in map(ResultsFolder, (tmp_path / "first", tmp_path / "second")):
        results.create()
        client, _ = Store.of(results).open()
        places = {each.name: each.artifact_location for each in client.search_experiments()}
        assert set(places) == {"Default", "lexboard"}
        assert all(str(results.artifacts_path) in place for place in places.values())


def test_a_damaged_database_says_what_to_do_and_that_works(out, enter):
    (out / "mlflow.db").write_text("Not a database. " * 100)
    advice = f"If {out / 'mlflow.db'} is damaged, delete it"
    assert advice in enter(out, "Mine").failure.reason
    assert advice in sync(out).reason
    with pytest.raises(LexboardError, match="delete it"), serve_ui(out):
        pass
    (out / "mlflow.db").unlink()
    assert enter(out, "Other").failure is None and names(out) == ["Mine", "Other"]


def test_a_moved_folder_of_a_release_keeps_its_runs_and_artifacts(released, enter):
    out = released / "results"
    before = {each.info.run_id for each in logged(out)}
    enter(out, "New")
    after = logged(out, "tags.set != ''")
    assert len(before) == 8 and len(after) == 9 and before < {each.info.run_id for each in after}
    for each in after:
        folder = out / "mlartifacts" / each.info.run_id / "artifacts"
        assert each.info.artifact_uri == folder.as_uri() and (folder / "predictions.tsv").exists()
    assert "ppdb on private-en" in [each.info.run_name for each in after]


def test_a_submission_that_a_release_logged_can_be_removed(released):
    out = released / "results"
    assert remove("An entry", load_gold(str(released / "private.tsv")), out) is None
    assert len(names(out)) == 7 and "An entry" not in names(out)


@pytest.mark.large
def test_the_table_keeps_its_scores_and_ranks_one_set(options, plugin, page):
    seen = plugin("taught", "return [['x']] * len(instances)", "trained_on = ('sample',)")
    run(replace(options, systems=["poor"], langs=["es"]))
    english = replace(options, systems=["poor", "good", "taught"], langs=["en"])
    run(replace(english, plugins=[*options.plugins, seen]))
    run(replace(english, systems=["good"], cache=False))

    def expect_table():
        first = page.locator("[row-index='0']")
        expect(first.get_by_text("good on sample-en-test")).to_be_visible(timeout=120_000)
        expect(first.get_by_text("0.083").first).to_be_in_viewport()
        expect(page.get_by_role("link", name=" on sample-")).to_have_count(3)

    with serve_ui(options.out, port=0) as address:
        page.goto(address)
        expect_table()
        expect(
            page.get_by_text("Unranked: taught on sample-en-test (trained on 12")
        ).to_be_visible()
        page.reload()
        expect_table()
        page.get_by_role("link", name="good on sample-en-test").click()
        expect(page.get_by_text("lexboard run good").first).to_be_visible(timeout=60_000)
        page.go_back()
        expect_table()
