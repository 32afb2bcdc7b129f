import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from lexboard.benchmark import load_gold
from lexboard.cli.app import app
from lexboard.leaderboard import compare
from lexboard.leaderboard.analysis.slices import slices
from lexboard.systems import InputError

#: Sentence, target, answers, genre, and a system's candidates.
ROWS = [
    ("They purchased a boat.", "purchased", ["bought", "bought"], "news", ["bought"]),
    ("She observed the birds.", "observed", ["watched", "saw"], "news", ["watch", "saw"]),
    ("An enormous wave hit us.", "enormous", ["huge", "big"], "web", [*"abcdefghijk", "big"]),
    ("=Their residence is old.", "residence", ["home", "home"], "web", ["hut"]),
    ("The infant slept.", "infant", ["baby", "child"], "", []),
]


@pytest.fixture
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = ({"sentence": s, "target": t, "substitutes": a, "genre": g} for s, t, a, g, _ in ROWS)
    gold = write("gold.jsonl", "\n".join(map(json.dumps, records)))
    mine = write("mine.tsv", "".join("\t".join([s, t, *c]) + "\n" for s, t, _, _, c in ROWS))
    return mine, gold


@pytest.fixture
def result(files):
    return compare([files[0]], load_gold(files[1], "en"), ["ACC@1", "Potential@3"])


def test_each_miss_has_one_kind(result):
    assert list(result.instances.outcome) == ["right", "form", "ranking", *["generation"] * 2]
    counts = result.misses[["right", "form", "ranking", "generation"]]
    assert counts.values.tolist() == [[1, 1, 1, 2]]


def test_an_instances_row_has_its_candidates_gold_scores_and_features(result, data):
    row = result.instances.iloc[1]
    assert (row.candidates, row.gold, row.votes) == (["watch", "saw"], ["watched", "saw"], [1, 1])
    assert (row["ACC@1"], row["Potential@3"]) == (0, 1)
    assert (row.pos, row.length, row.agreement, row.genre) == ("VERB", 4, 0.5, "news")


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("genre", {"news": 0.5, "web": 0, "(none)": 0}),
        ("pos", {"ADJ": 0, "NOUN": 0, "VERB": 0.5}),
        ("length", {"3 words": 0, "4 words": 1 / 3, "5 words": 0}),
        ("agreement", {"0.5": 0, "1": 0.5}),
    ],
)
def test_scores_are_sliced(result, data, feature, expected):
    scores = result.by(feature).scores.query("metric == 'ACC@1'")
    assert dict(scores[["slice", "score"]].values) == expected


def test_frequency_slices_run_from_rare_to_common():
    from wordfreq import zipf_frequency

    gold = load_gold("sample", "es")
    zipfs = [
        [zipf_frequency(gold.targets[at], "es") for at in s.members]
        for s in slices(gold, "frequency")
    ]
    assert len(zipfs) == 3
    assert max(zipfs[0]) < min(zipfs[1]) <= max(zipfs[1]) < min(zipfs[2])
    assert slices(load_gold("sample", "si"), "frequency") == []


@given(st.lists(st.sampled_from(["", "a", "nan", "1", "2.5", "-3", "4", "1e3", "7"]), min_size=1))
def test_slices_hold_every_instance_once(values):
    records = [
        {"sentence": f"A hard word {at}.", "target": "hard", "substitutes": ["easy"], "x": value}
        for at, value in enumerate(["1", *values])
    ]
    parts = slices(load_gold(records, "en"), "x")
    assert sorted(at for part in parts for at in part.members) == list(range(len(records)))


def test_a_slice_that_cannot_be_made_is_explained(result, right_on):
    with pytest.raises(InputError, match="Did you mean 'genre'"):
        result.by("genres")
    with pytest.raises(InputError, match="a tagger"):
        compare([right_on("es.tsv", es=1)], load_gold("sample", "es")).by("pos")


def test_the_command_writes_the_instances_and_the_figure(files, tmp_path):
    mine, gold = map(str, files)
    arguments = ["compare", mine, "--gold", gold, "--lang", "en", "--by", "genre", "--misses"]
    for name in ("rows.csv", "rows.jsonl"):
        done = CliRunner().invoke(app, [*arguments, "--instances", name, "--plot", "a.svg"])
    assert "mine.tsv news (n=2) 1 1 0 0" in " ".join(done.stdout.split())
    assert "<svg" in (tmp_path / "a.svg").read_text()
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    objects = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert json.loads(rows[1]["candidates"]) == objects[1]["candidates"] == ["watch", "saw"]
    assert (rows[3]["sentence"][:2], objects[3]["sentence"][:2]) == ("'=", "=T")


def test_scores_by_lemma_are_labelled_everywhere(files):
    result = compare([files[0]], load_gold(files[1], "en"), match="lemma")
    assert result.scores[["metric", "score"]].values.tolist() == [["ACC@1 (lemma)", 2 / 5]]
    assert list(result.instances["ACC@1 (lemma)"]) == [1, 1, 0, 0, 0]
    assert list(result.instances.gold[1]) == ["watched", "saw"]
    for table in (result.table(), result.by("genre").table(), result.miss_table()):
        assert "matched by lemma" in table.latex()
        assert "lemma" in table.csv()
    assert result.by("genre").scores.score[0] == 1
    assert "(lemma)" in result.plot().axes[0].get_xlabel()
    assert "(lemma)" in result.plot(kind="potential").axes[0].get_ylabel()


def test_scores_by_lemma_are_never_mixed_with_exact_ones(data, tmp_path):
    english, spanish = load_gold(lang="en"), load_gold(lang="es")
    with pytest.raises(InputError, match="cannot share a table"):
        compare(["LSPG"], [english, spanish.matched_by("lemma")], out=tmp_path)
    with pytest.raises(InputError, match="exact scores only"):
        compare(["LSPG", "LSBert-baseline 1"], english.matched_by("lemma"), out=tmp_path)
    rows = compare(match="lemma", out=tmp_path).rows
    assert "LSPG" in rows and "LSBert-baseline 1" not in rows
