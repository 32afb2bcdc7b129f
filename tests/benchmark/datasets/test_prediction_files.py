import csv
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.benchmark import load_gold, score_file
from lexboard.benchmark.datasets.reading import read_rows
from lexboard.systems import InputError
from lexboard.systems.engine import files

ROWS = [
    ['Él dijo: "es arduo, sí; muy__arduo', "arduo", "difícil", "null", "duro"],
    ["Él dijo: es arduo, sí; muy__arduo", "arduo", "fácil", "duro"],
    ["La niña compró una vivienda.", "vivienda", "piso, casa", "casa"],
]
ANSWERS = [["difícil", "null"], ["duro"], ["casa", "casa", "hogar"]]


def tsv(rows, end="\n"):
    return "".join("\t".join(row) + end for row in rows)


def spreadsheet(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def with_sentences(change):
    return tsv([change(row[0]), *row[1:]] for row in ROWS)


@pytest.fixture
def gold(write):
    rows = [row[:2] + answers for row, answers in zip(ROWS, ANSWERS, strict=True)]
    return load_gold(write("gold.tsv", tsv(rows)), "es")


SAVED_AS = {
    "clean": tsv(ROWS),
    "crlf": tsv(ROWS, "\r\n"),
    "cr": tsv(ROWS, "\r"),
    "bom": tsv(ROWS).encode("utf-8-sig"),
    "utf-16": tsv(ROWS).encode("utf-16"),
    "windows-1252": tsv(ROWS).encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", tsv(ROWS)),
    "title and header": "Run 3, final\n\nSentence\tComplex word\tc1\tc2\n" + tsv(ROWS),
    "header in other words": "Oración original\tTérmino\tS1\n" + tsv(ROWS),
    "blank lines and trailing tabs": tsv(ROWS, "\t\t\n\n\t\t\n"),
    "empty cells": tsv([*row[:2], "", " ", *row[2:]] for row in ROWS),
    "spreadsheet tsv": spreadsheet(ROWS, delimiter="\t"),
    "all quoted": spreadsheet(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "csv": spreadsheet(ROWS),
    "semicolons": spreadsheet([["sentence", "target", "1"], *ROWS], delimiter=";"),
    "index column": spreadsheet([[str(i), *row] for i, row in enumerate(ROWS)]),
    "target first": tsv([row[1], row[0], *row[2:]] for row in ROWS),
    "json objects": "\n".join(
        json.dumps({"id": 1, "sentence": s, "target": t, "candidates": w}) for s, t, *w in ROWS
    ),
    "json lists": "\n".join(map(json.dumps, ROWS)),
    "another order": tsv(reversed(ROWS)),
    "upper case": with_sentences(str.upper),
    "other spacing": with_sentences(lambda text: text.replace(",", " ,").replace(" ", "\xa0 ")),
    "curly quotes": with_sentences(lambda text: text.replace('"', "\u201c")),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_gives_the_same_result_however_it_was_saved(form, gold, write):
    result = score_file(write("run.txt", SAVED_AS[form]), gold)
    assert result.matching.predictions == [row[2:] for row in ROWS]
    assert result.metrics["ACC@1"] == pytest.approx(1 / 3)
    assert list(result.notes()) == []


@pytest.mark.parametrize("form", ["title and header", "semicolons", "windows-1252", "json lists"])
def test_a_gold_file_is_read_in_the_same_forms(form, write):
    examples = load_gold(write("gold.txt", SAVED_AS[form])).examples
    assert [[e.sentence, e.target, *e.answers] for e in examples] == ROWS


def test_quotation_marks_round_a_candidate_are_part_of_it(write):
    assert read_rows(write("run.tsv", 'A big dog.\tbig\t"large"\n'))[0].words == ['"large"']


def test_missing_unknown_and_repeated_rows_are_reported_by_line(gold, write):
    rows = [ROWS[0], ["Otra frase rara.", "rara", "x"], ROWS[2], [*ROWS[2][:2], "casa", "Hogar"]]
    result = score_file(write("run.tsv", tsv(rows)), gold)
    assert result.metrics["ACC@1"] == pytest.approx(2 / 3)
    assert list(result.notes()) == [
        "Missing rows, which count as misses: 1 (gold line 2).",
        "Unknown rows, which are left out: 1 (line 2).",
        "Repeated rows, of which the last counts: 1 (line 3 and 4).",
        "Candidates that miss only by letter case: 1. Matching is case-sensitive.",
    ]


def test_leaving_out_rows_cannot_raise_a_score(data, write):
    lines = (data / "predictions/unihd/tsar2022_test_en_UniHD_1.tsv").read_bytes().splitlines()
    assert score_file(write("part.tsv", b"\n".join(lines[:56]))).metrics["ACC@1"] <= 56 / 373


def test_a_file_for_another_language_is_recognised(data):
    with pytest.raises(InputError, match="--lang es --split test"):
        score_file(data / "predictions/lspg/lspg_es.tsv")


def test_the_gold_file_and_the_file_without_answers_are_recognised(data):
    assert score_file(data / "tsar2022/tsar2022_en_test_gold.tsv").is_gold_itself
    (note,) = score_file(data / "tsar2022/tsar2022_en_test_none.tsv").notes()
    assert note == "Rows without candidates, which count as misses: 373."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no rows"),
        (b"PK\x03\x04\x00\x00\x08", "is not text"),
        (b'{"sentence": "a b", "target": "a", "candidates": []}\n{"sent', "line 2"),
        (b'{"sentence": "a b", "target": "a", "candidates": [1]}', "holds numbers"),
        (b"A big dog.\tbig\tlarge, huge\n", "all in one cell"),
        (b"Some other text.\tother\tword\n", "No row of"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(content, message, gold, write):
    with pytest.raises(InputError, match=message):
        score_file(write("bad", content), gold)


def test_a_file_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read_rows(write("big.tsv", tsv(ROWS)))


word = st.text("abcéñ", min_size=1, max_size=6)
filler = st.text("xyz ,;\"'_€", max_size=20)
row = st.builds(
    lambda left, target, right, words: [f"So {left} {target} {right}.", target, *words],
    *(filler, word, filler, st.lists(word, max_size=12)),
)


@given(st.lists(row, min_size=2, max_size=5), st.sampled_from(["raw", "\t", ",", ";"]))
def test_what_is_written_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    text = tsv(rows) if delimiter == "raw" else spreadsheet(rows, delimiter=delimiter)
    path.write_bytes(text.encode())
    assert [[r.sentence, r.target, *r.words] for r in read_rows(path)] == rows
