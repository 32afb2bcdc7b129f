import csv
import io
import json
import re
import subprocess
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lexboard.benchmark import load_gold
from lexboard.benchmark.metrics import METRICS, OFFICIAL
from lexboard.benchmark.published.official import PublishedResults
from lexboard.leaderboard import compare
from lexboard.leaderboard.loading import load_boards
from lexboard.leaderboard.standings import standings
from lexboard.leaderboard.tables.cells import Cell, Piece
from lexboard.leaderboard.tables.exports import downloads, view
from lexboard.leaderboard.tables.formats import Table

AWKWARD = ["=1+1", "@SUM(A1)", "<b>x</b>", r"\input{x} 5% $a_b^c$ & #~{", "[a]*|`", "é ñ þ 語 🙂"]
ACL_PAGE = r"""\documentclass[11pt,twocolumn]{article}
\usepackage[a4paper,margin=2.5cm,columnsep=0.6cm]{geometry}"""
GROUPED = Table(
    ["System", "A", "B", "A"],
    [
        ["one", Cell("0.5", "↑", is_best=True), "0.25", "0.1"],
        [Cell("語", "†"), "0.4", "0.2", "0.3"],
    ],
    "Title",
    ["A note."],
    [("",), ("English",), ("English",), ("Portuguese",)],
)


@pytest.fixture
def misfits(program, tmp_path):
    """What pdfLaTeX finds too wide or too tall for an ACL page."""

    def typeset(*tables):
        body = "\n\\clearpage\n".join(tables)
        document = f"{ACL_PAGE}\n\\begin{{document}}\n{body}\n\\end{{document}}"
        (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
        command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "-draftmode"]
        done = subprocess.run([*command, "paper.tex"], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout[-800:]
        return re.findall(rb"Overfull.*|Float too large.*", done.stdout)

    return typeset


@pytest.fixture(scope="module")
def english(data):
    (board,) = load_boards([], PublishedResults(), ["en"])
    return board, standings(board.gold, board.entries)


def test_text_keeps_digits_under_each_other_and_groups_over_their_columns():
    assert GROUPED.text().splitlines() == [
        "Title",
        "        English       Portuguese",
        "System       A     B           A",
        "------  ------  ----  ----------",
        "one     [0.5]↑  0.25         0.1",
        "語†      0.4     0.2         0.3",
        "Brackets: the best in its column.",
        "A note.",
    ]


def test_each_format_shows_groups_the_best_and_marks():
    assert "| System | English, A | English, B | Portuguese, A |" in GROUPED.markdown()
    assert "| one | **0.5**↑ | 0.25 |" in GROUPED.markdown()
    assert re.search('colspan="2"[^>]*>English<.*<b>0.5</b><sup>↑</sup>', GROUPED.html())
    latex = GROUPED.latex()
    assert r"\multicolumn{2}{c}{English}" in latex
    assert r"one & \textbf{0.5}\rlap{$^{\uparrow}$} & 0.25" in latex
    assert r"\caption{Title. Bold: the best in its column. A note.}" in latex


def test_json_holds_the_numbers_of_a_plain_table():
    table = Table(["Name", "Score"], [["1", "+0.50"], ["b", ""]])
    assert json.loads(table.json()) == [{"Name": "1", "Score": 0.5}, {"Name": "b", "Score": None}]


def test_a_long_table_shows_only_its_first_rows_in_a_notebook():
    table = Table(["Name"], [[f"<i>{number}"] for number in range(1000)])
    assert "15 of 1000 rows" in repr(table)
    assert table._repr_html_().count("<td>&lt;i&gt;") == 15


@given(st.text('=+-@|<>[]`*_\\ \n\t"a1', min_size=1) | st.sampled_from(AWKWARD))
def test_names_stay_text_in_csv_and_markdown(name):
    table = Table(["Name", "Score"], [[f"{name}x", "-0.5"]])
    _, (cell, score) = csv.reader(io.StringIO(table.csv()))
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert score == "-0.5"
    tokens = MarkdownIt().enable("table").parse(table.markdown())
    (text,) = [token for token in tokens if token.type == "inline"][2].children
    assert (text.type, text.content.split()) == ("text", f"{name}x".split())


def test_the_check_of_the_page_finds_a_table_that_is_too_wide_or_too_tall(misfits):
    fitting = Table(["System", *OFFICIAL], [["name", *["0.1234"] * 10]] * 50).latex()
    assert b"Overfull" in misfits(fitting.replace("table*", "table"))[0]
    assert b"too large" in misfits(fitting.replace("name", r"\rule{1pt}{20pt}"))[0]


def test_latex_fits_the_page_whatever_the_names_and_the_shape(misfits):
    random = Random(0)
    names = [
        *AWKWARD,
        "".join(map(chr, range(1, 0x80))),
        "".join(map(chr, range(0xC0, 0x100))),
        "W" * 80,
        "mw" * 30,
        "base",
        "--x",
    ]
    names += ["tuner (fast, stand-in, sense_prior=0.25, recorded)", "UniHD 2 + LSPG", "OQG DUH"]
    tables = []
    for _ in range(40):
        metrics = random.sample(METRICS, random.choice([1, 2, 3, 5, 10]))
        sets = random.sample(["English", "Zipf 3.37 to 3.9 (n=123)", *names], random.randint(1, 3))
        own = random.sample(names, 2)
        groups = [("",), *((name,) for name in sets for _ in metrics)]
        rows = [
            [
                Cell(own[at % 2], "†‡§‖¶"),
                *[Cell("0.8888", "↑", is_best=at == 0)] * (len(groups) - 1),
            ]
            for at in range(random.choice([2, 2, 2, 70]))
        ]
        header = ["System", *metrics * len(sets)]
        tables.append(Table(header, rows, "a\n\\undefined", own, groups).latex())
        assert tables[-1].count("0.8888") == len(rows) * (len(groups) - 1)
    assert misfits(*tables) == []


def test_the_real_tables_fit_the_page(misfits, english, tmp_path):
    names, golds = ["lsbert", "LSPG", "fusion"], [load_gold(lang=lang) for lang in ("en", "es")]
    grouped = compare(names, golds, ["ACC@1", "MAP@3", "Potential@10"], tmp_path).latex()
    whole = downloads(*english)["tex"]
    assert misfits(grouped, whole, compare(names, out=tmp_path).latex()) == []
    assert grouped.count(r"\caption") == whole.count(r"\caption") == 1
    assert r"LSPG$^{\dagger}$ & 0.8176" in whole
    assert r"$\dagger$ Made after the gold was public." in whole


def test_any_rows_of_a_view_make_a_file(misfits, english):
    board, table = english
    names = [standing.entry.name for standing in table]
    chosen = [names.index("UniHD 2"), names.index("LSPG")]
    files = {
        ending: "".join(
            str(Piece(**piece | {"rows": [piece["rows"][at] for at in chosen]})) for piece in pieces
        )
        for ending, pieces in view(board.title, table, ["ACC@1", "MAP@3"], {"UniHD 2": 1}).items()
    }
    unihd, lspg = json.loads(files["json"])
    assert (unihd["ACC@1"], unihd["MAP@3"], unihd["Official rank"]) == (0.8096, 0.5834, 1)
    assert (unihd["Marks"], lspg["Marks"]) == ("", "made after the gold was public")
    assert [row["ACC@1"] for row in csv.DictReader(io.StringIO(files["csv"]))] == [
        "0.8096",
        "0.8176",
    ]
    assert "UniHD 2 & 0.8096 & 0.5834" in files["tex"]
    assert misfits(files["tex"]) == []


def test_the_whole_boards_files_hold_its_figures(english):
    files = downloads(*english)
    rows = {row["System"]: row for row in csv.DictReader(io.StringIO(files["csv"][1:]))}
    assert (rows["UniHD 2"]["ACC@1"], rows["UniHD 2"]["Potential@10"]) == ("0.8096", "0.9946")
    systems = {system["name"]: system for system in json.loads(files["json"])["systems"]}
    assert systems["UniHD 2"]["metrics"]["ACC@1"] == 302 / 373
