import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from typer.testing import CliRunner

from lexboard.benchmark import load_gold
from lexboard.benchmark.datasets.reading import Row
from lexboard.cli.app import app
from lexboard.leaderboard.repository.building import build
from lexboard.leaderboard.repository.checking import check
from lexboard.leaderboard.repository.pairing import Sets
from lexboard.leaderboard.repository.starting import init
from lexboard.systems import InputError

GOLDS = {lang: load_gold("sample", lang) for lang in ("en", "es")}


def answer(at):
    return f"qz{'abcdefghijkl'[at]}secret"


def lines(lang, right=12):
    """A run whose first rows are right."""
    return [
        f"{e.sentence}\t{e.target}\t{answer(at) if at < right else 'wrong'}\n"
        for at, e in enumerate(GOLDS[lang].examples)
    ]


@pytest.fixture(scope="module")
def _started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("started")
    rows = [
        f"{lang}\t{e.sentence}\t{e.target}\t{answer(at)}\t{answer(at)}\tunguessed\n"
        for lang, gold in GOLDS.items()
        for at, e in enumerate(gold.examples)
    ]
    (folder / "test.tsv").write_text("".join(["language\tsentence\ttarget\tanswers\n", *rows]))
    init(folder / "task", [folder / "test.tsv"], title='The "2027" task')
    return folder / "task"


@pytest.fixture
def task(_started, tmp_path):
    return shutil.copytree(_started, tmp_path / "task")


@pytest.fixture
def send(task):
    def send_file(name, content):
        path = task / "submissions" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(content))
        return path

    return send_file


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def scores(report):
    return {
        board.gold.lang: [(e.name, round(12 * e.metrics["ACC@1"])) for e in board.entries]
        for board in report.boards
    }


def site(task):
    files = filter(os.path.isfile, (task / "site").rglob("*"))
    return {path.relative_to(task): path.read_bytes() for path in files}


def test_init_writes_sentences_without_answers_and_keeps_the_gold_out_of_git(task):
    configuration = tomllib.loads((task / "lexboard.toml").read_text())
    assert configuration["title"] == 'The "2027" task' and configuration["hidden_gold"]
    assert "/gold/" in (task / ".gitignore").read_text().split()
    sentences = (task / "sentences/test.tsv").read_text()
    assert sentences.count("\n") == 25 and "secret" not in sentences
    with pytest.raises(InputError, match="a leaderboard already"):
        init(task)


def test_a_leaderboard_with_the_defaults_builds_and_keeps_other_files(write, tmp_path):
    write("README.md", "Mine")
    write(".gitignore", "*.log")
    init(tmp_path)
    assert len(build(tmp_path).boards) == 10
    assert (tmp_path / "README.md").read_text() == "Mine"
    assert (tmp_path / ".gitignore").read_text().split() == ["*.log", "/site/", "/gold/"]


def test_the_sentences_tell_the_language_and_a_file_may_hold_several(task, send, page):
    send("north/all.tsv", lines("es", 3) + lines("en", 9))
    send("north/team.toml", 'team = "<b>North</b>"\nlink = "https://example.org/north"')
    send("south/run1_en.tsv", [line.upper().replace("WRONG", "x") for line in lines("en", 0)])
    send("south/Spanish-run1.tsv", lines("es", 6))
    report = build(task)
    assert report.problems == []
    assert scores(report) == {
        "en": [("north/all", 9), ("south/run1", 0)],
        "es": [("south/run1", 6), ("north/all", 3)],
    }
    page.goto(report.page.as_uri())
    expect(page.get_by_role("heading", name='The "2027" task')).to_be_visible()
    page.get_by_role("link", name="Overall").click()
    first = page.locator("tbody tr:visible").first
    expect(first).to_contain_text("<b>North</b>")
    expect(first).to_contain_text("0.5000")


def test_the_chosen_metric_ranks(task, send):
    send("first/a.tsv", lines("en", 2))
    send("second/a.tsv", [line.replace("wrong", "wrong\tunguessed") for line in lines("en", 0)])
    edit(task / "lexboard.toml", 'metric = "ACC@1"', 'metric = "Potential@3"')
    assert scores(build(task))["en"] == [("second/a", 0), ("first/a", 2)]


def test_the_same_files_give_the_same_bytes_with_no_heavy_library(task, send, tmp_path):
    send("north/a.tsv", lines("en", 5) + lines("es", 5))
    send("south/a.tsv", lines("en", 7))
    send("south/b.tsv", "\0")
    other = shutil.copytree(task, tmp_path / "elsewhere")
    build(task)
    script = "import sys; from lexboard.leaderboard.repository.building import build; build(); "
    script += "assert not {'torch', 'mlflow', 'datasets', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=other, check=True)
    assert site(other) == site(task)


def test_bad_files_are_reported_and_hide_no_other(task, send):
    good = send("north/good.tsv", lines("en", 4))
    send("north/good.toml", 'link = "javascript:alert(1)"')
    send("north/team.toml", 'teem = "North"')
    send("north/empty.tsv", "")
    send("north/other.tsv", "An unknown sentence is here.\tunknown\tnew\n")
    send("north/long.tsv", "\n" * 200_001)
    send("north/run.txt", lines("en"))
    send("north/line\n::error::break.tsv", lines("en"))
    send("loose.tsv", lines("en"))
    os.truncate(send("north/huge.tsv", ""), 2**30)
    os.mkfifo(good.with_name("pipe.tsv"))
    good.with_name("link.tsv").symlink_to(task / "gold/test.tsv")
    (task / "submissions/linked").symlink_to(task / "gold")
    report = build(task)
    assert scores(report) == {"en": [("north/good", 4)], "es": []}
    reasons = {p.file.removeprefix("submissions/"): str(p) for p in report.problems}
    assert len(reasons) == 12 and all(problem.is_left_out for problem in report.problems)
    for name, reason in {
        "north/good.toml": "http(s)",
        "north/team.toml": "'teem' in team.toml. There is no such key",
        "north/huge.tsv": "larger than",
        "north/link.tsv": "symbolic link",
        "north/other.tsv": "No row is an instance",
    }.items():
        assert reason in reasons[name]
    assert "\n" not in "".join(reasons.values())
    assert "Left out: submissions/linked, submissions/loose.tsv" in report.page.read_text()
    assert str(task).encode() not in b"".join(site(task).values())


def test_a_team_has_its_limit_of_runs_on_each_board(task, send):
    edit(task / "lexboard.toml", "runs_per_team = 3", "runs_per_team = 1")
    send("north/a.tsv", lines("en", 1))
    second = send("north/b.tsv", lines("en", 2) + lines("es", 2))
    report = build(task)
    assert scores(report) == {"en": [("north/a", 1)], "es": [("north/b", 2)]}
    assert "over its limit of 1" in str(*report.problems)
    assert check(second, repository=task).problems == report.problems


def test_hidden_gold_reaches_neither_the_site_nor_the_log(task, send):
    file = send("north/a.tsv", lines("en", 1)[:-1])
    result = CliRunner().invoke(app, ["build", str(task)])
    assert result.exit_code == 0 and "Missing rows" in result.output
    published = b"".join(site(task).values()).decode() + result.output
    assert not any(text in published for text in ("secret", "unguessed", "council"))

    edit(task / "lexboard.toml", "hidden_gold = true", "hidden_gold = false")
    build(task)
    assert b"unguessed" in b"".join(site(task).values())

    edit(task / "lexboard.toml", "hidden_gold = false", "hidden_gold = true")
    edit(file, answer(0), "wrong")
    edit(
        task / "gold/test.tsv",
        "language\tsentence\ttarget\tanswers",
        "unguessed\tsentence\tword\tword",
    )
    with pytest.raises(InputError, match="Cannot read the hidden gold") as raised:
        build(task)
    assert "unguessed" not in str(raised.value) and raised.value.__suppress_context__


def test_corrected_gold_scores_the_same_board_again_and_says_when(task, send):
    send("north/a.tsv", lines("en", 4))
    before = build(task)
    edit(task / "gold/test.tsv", f"{answer(4)}\t{answer(4)}", "wrong\twrong")
    day = datetime.now(UTC).date().isoformat()
    after = build(task)
    assert (scores(before)["en"], scores(after)["en"]) == ([("north/a", 4)], [("north/a", 5)])
    assert before.boards[0].id == after.boards[0].id and not before.boards[0].gold_changed
    assert after.boards[0].gold_changed >= day
    edit(task / "gold-versions.json", after.boards[0].gold_changed, "2020-02-02")
    assert "2020-02-02" in build(task).page.read_text()


def test_a_gold_file_for_each_language_makes_one_dataset(write, tmp_path):
    init(tmp_path / "task", [write(f"news_{lang}.tsv", "".join(lines(lang))) for lang in GOLDS])
    assert [b.title for b in build(tmp_path / "task").boards] == ["news, English", "news, Spanish"]


def test_two_datasets_with_one_file_name_are_told_apart(tmp_path):
    for name, rows in (("news", lines("en")[:6]), ("wiki", lines("en")[6:])):
        (tmp_path / name).mkdir()
        (tmp_path / name / "test.tsv").write_text("".join(rows))
    init(tmp_path / "task", [tmp_path / "news/test.tsv", tmp_path / "wiki/test.tsv"])
    (tmp_path / "task/submissions/north").mkdir()
    (tmp_path / "task/submissions/north/a.tsv").write_text("".join(lines("en")[6:]))
    boards = build(tmp_path / "task").boards
    assert [(board.group, len(board.entries)) for board in boards] == [
        ("news/test", 0),
        ("wiki/test", 1),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hidden_gold", "hiden_gold", "'hiden_gold'.*no such key"),
        ('"ACC@1"', '"ACC1"', "Did you mean 'ACC@1'"),
        ("= 3", "= three", "not valid TOML"),
        ("gold/test.tsv", "gold/none.tsv", "none.tsv: No such file"),
    ],
)
def test_a_wrong_configuration_is_refused_with_its_cause(task, old, new, message):
    edit(task / "lexboard.toml", old, new)
    with pytest.raises(InputError, match=message):
        build(task)


def test_check_lists_rows_by_line_without_the_gold(task, send, monkeypatch):
    shutil.rmtree(task / "gold")
    monkeypatch.chdir(task)
    rows = lines("en")
    send("north/bad.tsv", [*rows[:8], "An unknown sentence is here.\tunknown\tnew\n", rows[1]])
    header, *sentences = (task / "sentences/test.tsv").read_text().splitlines()
    send("north/good.tsv", [f"{header}\n", *(f"{line}\tone\ttwo\n" for line in sentences)])
    for dataset in ([], ["--dataset", "sentences/test.tsv"]):
        result = CliRunner().invoke(app, ["check", "submissions/north/bad.tsv", *dataset])
        assert result.exit_code == 1
        for found in ("4 (lines 10-13 of test-en)", "1 (line 9)", "1 (lines 2 and 10)"):
            assert found in result.stdout
        result = CliRunner().invoke(app, ["check", "submissions/north/good.tsv", *dataset])
        assert result.exit_code == 0 and "each instance of test-en, test-es" in result.stdout


@given(st.lists(st.tuples(st.sampled_from(["en", "es"]), st.integers(0, 11)), min_size=1))
def test_each_row_goes_to_its_own_instance_in_any_order(picks):
    examples = [GOLDS[lang].examples[at] for lang, at in picks]
    rows = [Row(line, e.sentence, e.target, [e.id]) for line, e in enumerate(examples)]
    pairing = Sets(list(GOLDS.values())).pair(rows)
    assert {gold.lang for gold, _ in pairing.matchings} == {lang for lang, _ in picks}
    for gold, matching in pairing.matchings:
        assert matching.predictions == [[e.id] * (e in examples) for e in gold.examples]


def test_a_set_that_shares_a_few_instances_with_another_is_not_entered():
    whole = GOLDS["en"]
    parts = [replace(whole, examples=whole.examples[a:b]) for a, b in ((0, 7), (6, 12))]
    rows = [Row(line, e.sentence, e.target, ["x"]) for line, e in enumerate(parts[0].examples)]
    assert [gold for gold, _ in Sets(parts).pair(rows).matchings] == parts[:1]


@pytest.fixture
def step(task, program):
    """Runs a step of a workflow in the repository, as GitHub's `shell: bash` would."""

    def run_step(workflow, name, **variables):
        (job,) = yaml.safe_load((task / ".github/workflows" / workflow).read_text())[
            "jobs"
        ].values()
        script = next(each["run"] for each in job["steps"] if each.get("name") == name)
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        command = [program("bash"), "-eo", "pipefail", "-c", script]
        environment = os.environ | {"PATH": path} | variables
        return subprocess.run(command, cwd=task, env=environment, capture_output=True, text=True)

    return run_step


def test_the_pull_requests_workflow_checks_changed_files_and_refuses_others(task, send, step):
    def commit():
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for arguments in (["init"], ["add", "--all"], [*who, "commit", "-m", "Change"]):
            subprocess.run(["git", *arguments], cwd=task, check=True, capture_output=True)

    assert "secrets" not in (task / ".github/workflows/check.yml").read_text()
    shutil.rmtree(task / "gold")
    commit()
    send("north/$(touch ran) a.tsv", lines("en")[1:])
    commit()
    assert step("check.yml", "Only files in submissions/ change").returncode == 0
    checked = step("check.yml", "Check the files")
    assert checked.returncode and "Missing rows" in checked.stdout and not (task / "ran").exists()
    (task / "tools/lexboard-9.whl").touch()
    commit()
    assert step("check.yml", "Only files in submissions/ change").returncode == 1


def test_the_publishing_workflow_gets_the_gold_from_a_secret(task, step):
    gold = (task / "gold/test.tsv").read_bytes()
    packing = "tar -cJf - gold | base64 | tr -d '\\n'"
    assert packing in (task / ".github/workflows/publish.yml").read_text()
    secret = subprocess.check_output(packing, shell=True, cwd=task, text=True)
    shutil.rmtree(task / "gold")
    done = step("publish.yml", "Get the gold from a secret", GOLD=secret)
    assert done.stdout + done.stderr == "" and (task / "gold/test.tsv").read_bytes() == gold


def test_the_repositorys_own_copy_of_lexboard_builds_it(task, tmp_path):
    (wheel,) = (task / "tools").iterdir()
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    script = (
        "from lexboard.leaderboard.repository import building as b; b.build(); print(b.__file__)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    used = subprocess.check_output([sys.executable, "-c", script], cwd=task, env=environment)
    assert b"installed/lexboard" in used and (task / "site/index.html").exists()
