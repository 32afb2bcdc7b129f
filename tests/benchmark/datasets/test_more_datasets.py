import json

import pytest

from lexboard.benchmark import RunOptions, load_dataset, load_gold
from lexboard.leaderboard import compare, run
from lexboard.systems import InputError
from lexboard.systems.instances import sentence_key

CONSTANT = "return [['part']] * len(instances)"


@pytest.mark.parametrize(
    ("name", "lang", "first_answer", "at_least"),
    [
        ("benchls", "en", "parts", 920),
        ("nnseval", "en", "owner", 235),
        ("lexmturk", "en", "parts", 500),
        ("easier", "es", "letrero", 4800),
        ("simplex-pb", "pt", "estender", 1500),
        ("mwls1", "en", "resulting problems", 1462),
        ("hanls", "zh", "完全", 524),
        ("dutch-ls", "nl", "met", 95),
    ],
)
def test_each_benchmark_loads_and_splits_cleanly(data, name, lang, first_answer, at_least):
    dataset = load_dataset(name)
    assert (dataset[0]["lang"], dataset[0]["substitutes"][0]) == (lang, first_answer)
    assert len(dataset) >= at_least and None not in dataset["start"][:]
    train, dev = (load_gold(name, split=split).examples for split in ("train", "dev"))
    assert len(train) > len(dev) > len(dataset) / 8
    for key in (lambda e: sentence_key(e.sentence), lambda e: e.target.lower()):
        assert set(map(key, train)).isdisjoint(map(key, dev))


def test_a_system_is_unranked_where_it_shares_sentences_and_top1_needs_votes(
    data, plugin, out, page
):
    files = [
        plugin("trained", CONSTANT, "trained_on = ('benchls',)"),
        plugin("clean", "return [[]] * len(instances)"),
    ]
    report = run(
        RunOptions(systems=["trained", "clean"], plugins=files, dataset="nnseval", out=out)
    )
    assert report.successes[0].run.record.seen_instances > 200
    assert [name for name in report.successes[0].metrics if "Top1" in name] == []
    rows = compare((), load_gold("nnseval"), out=out).table().rows
    assert [(row[0], row[3]) for row in rows] == [("clean", "1"), ("trained", "unranked")]
    page.goto((out / "site/index.html").as_uri())
    table = page.locator("table").inner_text()
    assert "Unranked" in table and "Top1" not in table


@pytest.mark.parametrize(
    "content",
    [
        "es_1\tspanish\tUna tarea ardua.\tardua\t0.45\tdifícil\tdura\n",
        "id\tlanguage\tcontext\ttoken\tcomplexity\tsubstitution_1\n"
        "es_1\tspanish\tUna tarea ardua.\tardua\t1\tdifícil\tdura\t\t\n",
    ],
)
def test_the_multils_layout_names_its_language(content, write):
    path = write("multils.tsv", content)
    gold = load_gold(path)
    assert (gold.lang, gold.examples[0].answers) == ("es", ("difícil", "dura"))
    with pytest.raises(InputError, match="is in es"):
        load_gold(path, "en")


def test_a_dataset_repository_loads_through_datasets(tmp_path):
    row = {
        "context": "A big dog.",
        "token": "big",
        "substitution_1": "large",
        "substitution_2": None,
    }
    (tmp_path / "test.jsonl").write_text(json.dumps(row))
    (example,) = load_gold(str(tmp_path)).examples
    assert (example.sentence, example.target, example.answers) == ("A big dog.", "big", ("large",))


def test_a_file_without_gold_gives_predictions_and_no_scores(lexboard, plugin, write, out):
    file = write("new.tsv", "Ein großes Stück.\tStück\n")
    system = plugin("any", CONSTANT, "languages = ('*',)")
    done = lexboard(
        "run", "any", "--plugin", system, "--dataset", file, "--lang", "de", "--out", out
    )
    (predictions,) = out.glob("runs/*/*/predictions.tsv")
    assert predictions.read_text() == "Ein großes Stück.\tStück\tpart\n"
    assert str(predictions) in done.stdout and "ACC" not in done.stdout
    assert done.returncode == 0
