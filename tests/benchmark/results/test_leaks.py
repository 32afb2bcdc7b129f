import json
import subprocess

import pytest

from lexboard.benchmark import ResultsFolder, RunOptions
from lexboard.leaderboard import render, run

CONSTANT = "return [['start']] * len(instances)"
PRIVATE = {
    "authToken": "CANARY1",
    "openaikey": "canary",
    "service": "https://example.org/v1?key=CANARY3",
    "data": "~/CANARY4/data",
    "beside": "../CANARY5/data",
}


def options(out, file, **others):
    return RunOptions(systems=[file.stem], plugins=[file], dataset="sample", out=out, **others)


def leaking(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if b"canary" in file.read_bytes().lower()]


def test_no_private_setting_or_message_is_stored_rendered_or_logged(plugin, out, tmp_path):
    (folder := tmp_path / "CANARY6").mkdir()
    members = [f"{name}: str = ''" for name in PRIVATE]
    members += ["headers: dict[str, str] = {'X-Key': 'CANARY7'}"]
    members += [f"files: dict[str, Path] = {{'a': Path({str(folder)!r})}}"]
    file = plugin("careless", CONSTANT, "; ".join(members))
    assert run(options(out, file, settings=PRIVATE)).is_ok
    file = plugin("quoting", "raise OSError(self.service)", members[2])
    (failure,) = run(options(out, file, settings={"service": PRIVATE["service"]})).failures
    assert "CANARY3" in failure.reason
    assert failure.public_reason.startswith("OSError")
    assert leaking(out) == []


def test_hidden_values_get_a_row_each(plugin, out):
    file = plugin("tuned", CONSTANT, "model: str = ''; mask_token: str = ''")
    settings = {"model": ["/ckpt/run1/final", "/ckpt/run2/final"], "mask_token": ["[M]", "<m>"]}
    run(options(out, file, settings=settings))
    assert len(ResultsFolder(out).current_runs()) == 4


def test_what_release_0_2_0_stored_in_the_open_is_not_published(released):
    results = ResultsFolder(released / "results")
    before = [stored.record for stored in results.runs()]
    assert not any("hidden@" in repr(record) or "HIDDEN" in record.command for record in before)
    file = next(results.path.glob("runs/sample-es-*/shorter-*/run.json"))
    old = json.loads(file.read_text())
    old["settings"] |= PRIVATE | {"headers": "{'X-Key': 'CANARY7 a|b'}"}
    assignments = [f"{name}={value}" for name, value in PRIVATE.items()]
    old["variant"] += [*assignments, "headers={'X-Key': 'CANARY7…@12ab34"]
    old["command"] += "".join(f" --set '{assignment}'" for assignment in assignments)
    old["command"] += " --set model=../CANARY8/final"
    old["settings"]["model"], old["revisions"]["model"] = "final@12ab", "12ab"
    signed = "".join(f"|{name}:{value}" for name, value in old["settings"].items())
    old["signature"] = old["signature"].replace("|letters:4", signed)
    file.write_text(json.dumps(old))
    after = [stored.record for stored in results.runs()]
    assert len(after) == len(before)
    assert "canary" not in repr(after).lower()
    assert leaking(render(results.path).parent) == []


@pytest.fixture
def untracked(program, tmp_path):
    """What `git add --all` would take from the scratch folder."""
    git = [program("git"), "-C", tmp_path, "-c", "core.excludesFile="]
    subprocess.run([*git, "init", "--quiet"], check=True)
    listing = [*git, "ls-files", "--others", "--exclude-standard"]
    return lambda: set(subprocess.check_output(listing, text=True).splitlines())


@pytest.mark.parametrize("is_old", [False, True])
def test_git_sees_only_the_site_of_a_results_folder(is_old, untracked, plugin, out, released):
    out = released / "results" if is_old else out
    run(options(out, plugin("constant", CONSTANT)))
    prefix = "released/results/" if is_old else "results/"
    seen = {name.removeprefix(prefix) for name in untracked() if name.startswith(prefix)}
    assert {name for name in seen if not name.startswith("site/")} == {".gitignore"}
    assert "site/index.html" in seen


@pytest.mark.parametrize("patterns", ["*.log\n", None])
def test_a_users_own_folder_keeps_its_files_in_sight(patterns, untracked, plugin, out):
    (out / "runs/mine/1").mkdir(parents=True)
    (out / "runs/mine/1/run.json").write_text("{}")
    (out / "paper.tex").write_text("")
    if patterns:
        (out / ".gitignore").write_text(patterns)
    assert run(options(out, plugin("constant", CONSTANT))).is_ok
    assert {"results/runs/mine/1/run.json", "results/paper.tex"} <= untracked()
    assert not [name for name in untracked() if "gold.json" in name or "mlartifacts" in name]
    assert patterns in (None, (out / ".gitignore").read_text())
