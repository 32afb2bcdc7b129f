import json

import pandas as pd
import pytest
from datasets import Dataset, DatasetDict, List, Value
from hypothesis import given
from hypothesis import strategies as st

from lexboard.benchmark import RunOptions, load_dataset, load_gold, register_dataset, score_file
from lexboard.benchmark.datasets import DATASETS, load_for_fitting, load_golds
from lexboard.leaderboard import run
from lexboard.systems import InputError

A, B = "The hikers will ascend the hill.", "It was an arduous climb for them."
CLEAN = [(A, "ascend", ("climb", "scale")), (B, "arduous", ("hard", "tough"))]
RECORDS = [{"sentence": s, "target": t, "substitutes": list(a)} for s, t, a in CLEAN]
TWICE = "A light bag held the light."
SPANISH = [
    "La niña compró una vivienda junto al mar.\tvivienda\tcasa\n",
    "Los vecinos solicitaron una reunión con el alcalde.\tsolicitaron\tpidieron\n",
]


def content(gold):
    return [(e.sentence, e.target, e.answers) for e in gold.examples]


def table(row, header=""):
    """Each instance in a layout whose fields are s, t, the position p, and the answers a and b."""
    fields = [{"s": s, "t": t, "p": s.split().index(t), "a": a, "b": b} for s, t, (a, b) in CLEAN]
    return "\n".join([header, *(row.format(**f) for f in fields)]).replace("|", "\t")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (table("{s}|{t}|{p}|2:{b}|1:{a}"), None),
        (table("7|{t}|{s}|{a}|{b}"), None),
        (table("{s}|{t}|0.25|{a}|{b}"), None),
        (table("{s}|{t}|gpt|{a}|{b}|0.5", "sentence|target|model|sub 1|sub 2|score"), None),
        (table("{b}|x|{a}|{t}|y|{s}", "answer_10|id|answer_2|word|note|context"), None),
        (table("{s}|{t}|wrong|{a}|{b}", "text|token|prediction|gold"), None),
        (table("{s}|{t}|['{a}', '{b}']", "sentence|target|answers"), None),
        (table("{s}|{t}|['{a}' '{b}']"), None),
        (table("{s}|{t}|adj|{p}|{a} {b}"), "sentence,target,tag,position,list"),
        (table("{t}|300|{s}|{a}; {b}|9"), "target,-,sentence,list,-"),
        (table("{t}|{a}|1|{b}|{s}", "W|X|N|Y|S"), "sentence=S,target=W,answers=X,answers=Y"),
        (json.dumps(RECORDS, indent=2), None),
        ("\n".join(["```json", "# Saved today", *map(json.dumps, RECORDS), "```"]), None),
    ],
)
def test_each_layout_gives_the_same_instances(text, columns, write):
    assert content(load_gold(write("gold.txt", text), columns=columns)) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("{t}.v|300|{p}|{s}"), "layout is not recognised"),
        (table("{b}|{a}|{t}|{s}"), "come before their sentence"),
        (table("x|{s}|4|9|{t}|{a}"), "layout is not recognised"),
        (table("{s}|{t}|16|22|{a}"), "holds numbers"),
        (table("{s}|{t}|{a}|0.9|{b}|0.1"), "holds numbers"),
        (table("{s}|{t}|VERB|{a}|{b}"), "part-of-speech tags"),
        (table("{s}|{t}|{a}:3|{b}:1"), "words with numbers"),
        (table("{s}|{t}|1. {a}|2. {b}"), "words with numbers"),
        (table("{s}|{t}|[{a}, {b}]"), "parts of a list"),
        (table("{s}|{t}|{a} {b}"), "all in one cell"),
        (table('{s}|{t}|"{a}|{b}"'), "all in one cell"),
        (table("{s}|{t}|{a}|{b}", "sentence|target|synonyms|substitutes"), "Cannot tell which"),
        (table("{s}|{t}|soon|{a}", "sentence|target|start|answer"), "line 2.*whole number"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_with_its_cause(text, cause, write):
    with pytest.raises(InputError, match=f"{cause}.*--columns"):
        load_gold(write("gold.txt", text))


def test_columns_that_a_header_does_not_call_words_are_never_words(write):
    file = write("file.tsv", table("{s}|{t}|{a}", "sentence|target|genre"))
    gold = load_gold(file)
    assert not gold.has_answers and "genre" in gold.note
    assert gold.examples[0].extras == {"genre": "climb"}
    with pytest.raises(InputError, match=r"No column names the candidates.*--prediction-columns"):
        score_file(file, load_gold(RECORDS))
    named = score_file(file, load_gold(RECORDS), "candidates=genre")
    assert named.metrics["ACC@1"] == 1


def test_a_file_in_which_nothing_matches_shows_a_row_as_it_was_read(write):
    (note,) = score_file(write("run.tsv", table('{s}|{t}|"{a}"')), load_gold(RECORDS)).notes()
    assert """read as ['"climb"'] and the answers as ['climb', 'scale']""" in note


def test_a_column_that_never_changes_is_pointed_out():
    rows = [[A, "ascend", "ok", "climb"], [A, "hill", "ok", "slope"], [B, "climb", "ok", "walk"]]
    assert "Every row has the word 'ok'" in load_gold(rows).note


def test_two_occurrences_are_two_instances_in_any_order(write):
    rows = [f"{TWICE}\tlight\t21\t26\tlamp", f"{TWICE}\tlight\t2\t7\tsmall"]
    header = "sentence\ttarget\tstart\tend\tanswer"
    gold, other = (load_gold(write("g.tsv", "\n".join([header, *r]))) for r in (rows, rows[::-1]))
    assert [i.start for i in gold.instances()] == [21, 2]
    assert gold.digest == other.digest and len({e.id for e in gold.examples}) == 2
    in_order = [[TWICE, "light", "lamp"], [TWICE, "light", "small"]]
    assert score_file(in_order, gold).metrics["ACC@1"] == 1
    assert score_file(write("p.tsv", "\n".join([header, *rows[::-1]])), gold).metrics["ACC@1"] == 1


@given(st.lists(st.tuples(st.sampled_from([0, 1]), st.sampled_from("xyz")), min_size=1))
def test_repeated_rows_lose_no_answer(answers):
    gold = load_gold([[*CLEAN[which][:2], word] for which, word in answers])
    for example in gold.examples:
        assert [*example.answers] == [w for i, w in answers if CLEAN[i][0] == example.sentence]
    assert ("pooled" in gold.note) == (len(answers) > len(gold.examples))


def test_a_run_keeps_rows_whose_target_is_a_lemma_or_absent(write, plugin, out):
    file = write("g.tsv", f"{A}\thiker\twalkers\n{B}\tmissing\tlost\n{B}\tarduous\thard\n")
    words = {"hikers": "walkers", "missing": "lost", "arduous": "easy"}
    system = plugin("look", f"return [[{words}[i.sentence[i.start:i.end]]] for i in instances]")
    (success,) = run(
        RunOptions(systems=["look"], plugins=[system], dataset=file, out=out)
    ).successes
    assert success.metrics["ACC@1"] == pytest.approx(2 / 3)
    assert "not in the sentence, and which still count: 1 (g.tsv, line 2)" in success.run.gold.note
    assert score_file(success.run.predictions_path, load_gold(file)).metrics == success.metrics


def test_the_positions_of_benchls_are_used(data):
    lines = (data / "benchls/BenchLS.txt").read_text().splitlines()
    pairs = zip(load_gold("benchls").instances(), lines, strict=True)
    off = [i for i, line in pairs if len(i.sentence[: i.start].split()) != int(line.split("\t")[2])]
    # That row's position is a comma's, and its target stands there once.
    assert [instance.target for instance in off] == ["shortly"]


def test_a_copy_of_a_download_is_that_dataset(data, write):
    copy = write("mine.txt", (data / "benchls/NNSeval.txt").read_bytes())
    assert load_gold(copy) == load_gold("nnseval")
    test_set = write("mine.tsv", (data / "tsar2022/tsar2022_es_test_gold.tsv").read_bytes())
    assert load_gold(test_set).name == "tsar2022-es-test"
    with pytest.raises(InputError, match="is for testing"):
        load_for_fitting(test_set)


def test_a_language_column_gives_a_set_for_each_language(write):
    file = write("g.tsv", f"en\t{A}\tascend\tclimb\neu\tEtxe handia da.\thandia\tzabala\n")
    assert [(g.lang, g.targets) for g in load_golds(file)] == [
        ("en", ["ascend"]),
        ("eu", ["handia"]),
    ]
    with pytest.raises(InputError, match=r"is in en, eu\. Name one"):
        load_gold(file)


def test_text_that_is_plainly_not_english_is_not_taken_for_it(write):
    gold = load_gold(write("g.tsv", "".join(SPANISH)))
    assert gold.lang == "es" and "--lang es" in gold.note
    with pytest.raises(InputError, match="seems to mix languages"):
        load_gold(write("g.tsv", "".join(SPANISH) + table("{s}|{t}|{a}")))


def test_tables_in_memory_and_on_disk_are_datasets(tmp_path):
    dataset = Dataset.from_list(RECORDS)
    splits = DatasetDict(test=dataset, train=dataset.select([0]))
    dataset.save_to_disk(tmp_path / "one")
    splits.save_to_disk(tmp_path / "several")
    (tmp_path / "csv").mkdir()
    (tmp_path / "csv/test.tsv").write_text(table("{s}|{t}|{a}|{b}", "sentence|target|c1|c2"))
    frames = [dataset.to_pandas(), pd.DataFrame([[s, t, *a, None] for s, t, a in CLEAN])]
    folders = [tmp_path / name for name in ("one", "several", "csv")]
    for source in (dataset, splits, load_dataset(RECORDS), *frames, *folders):
        assert content(load_gold(source)) == CLEAN
    assert load_dataset(splits).features["substitutes"] == List(Value("string"))
    with pytest.raises(InputError, match="Known: test, train"):
        load_gold(splits, split="dev")


def test_lists_of_rows_are_datasets_alone_and_among_others():
    assert list(map(content, load_golds([RECORDS]))) == [CLEAN]
    golds = load_golds([[[A, "ascend", "climb"]], "sample", RECORDS])
    assert [len(gold.examples) for gold in golds] == [1, 12, 2]


def test_a_plug_in_registers_a_dataset_whose_dev_split_is_kept(write, plugin, out, monkeypatch):
    monkeypatch.setitem(DATASETS, "hills", None)
    del DATASETS["hills"]
    file = write(
        "hills.py",
        "from lexboard.benchmark import register_dataset\n"
        "@register_dataset('hills', splits=('train', 'dev', 'test'))\n"
        "def hills(lang, split):\n"
        f"    return {RECORDS}[split == 'dev' : 1 if split == 'train' else 2]\n",
    )
    plugins = [file, plugin("hard", "return [['hard']] * len(instances)")]
    options = RunOptions(systems=["hard"], plugins=plugins, dataset=["hills", "sample"], out=out)
    hills, sample = run(options).successes
    assert (hills.metrics["ACC@1"], sample.run.gold.dataset) == (0.5, "sample")
    assert "hikers" not in "".join(f.read_text() for f in out.glob("site/**/*.*"))
    assert [part.targets for part in load_for_fitting("hills")] == [["ascend"], ["arduous"]]
    with pytest.raises(InputError, match="Two datasets are named 'sample'"):
        register_dataset("sample")(lambda lang, split: RECORDS)


@pytest.mark.parametrize(
    "predictions",
    [
        [["climb"], ["easy"]],
        pd.Series([["climb"], []]),
        pd.DataFrame({"sentence": [B, A], "target": ["arduous", "ascend"], "c1": [None, "climb"]}),
    ],
)
def test_predictions_are_scored_from_memory(predictions):
    assert score_file(predictions, load_gold(RECORDS)).metrics["ACC@1"] == 0.5


@pytest.mark.parametrize(
    ("predictions", "message"),
    [([["climb"]], "1 lists of candidates for the 2"), (["a", "b"], "Row 1"), (3, "not int")],
)
def test_wrong_predictions_in_memory_get_a_clear_error(predictions, message):
    with pytest.raises(InputError, match=message):
        score_file(predictions, load_gold(RECORDS))


def test_matching_by_lemma_ignores_inflection_and_case():
    gold, predictions = load_gold(RECORDS), [["Climbed", "climbs", "scaled"], ["easy"]]
    assert score_file(predictions, gold).metrics["Potential@10"] == 0
    by_lemma = score_file(predictions, gold.matched_by("lemma"))
    assert (by_lemma.metrics["ACC@1"], by_lemma.metrics["Recall@2"]) == (0.5, 0.5)
    assert by_lemma.summary()["match"] == "lemma"
