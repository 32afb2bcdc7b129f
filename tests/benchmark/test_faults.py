import json
import os
import resource
import shutil
import signal
import sqlite3
import threading
import weakref
import zipfile
from contextlib import closing, contextmanager
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import transformers

from lexboard.benchmark import ResultsFolder, RunOptions
from lexboard.benchmark.tracking.store import Store
from lexboard.leaderboard import render, run
from lexboard.systems import LexboardError, Model, Resource, Runtime
from lexboard.systems.engine.cache import Cache, Cached
from lexboard.systems.engine.resources import cache_folder
from lexboard.systems.lexicons.ppdb import Paraphrases

ECHO = (
    "open(__file__ + '.calls', 'a').write('x' * len(instances)); "
    "return [[i.target[::-1], 'start'] for i in instances]"
)
CACHED = "self_contained = True"
MASKED = "distilbert/distilbert-base-uncased"


def options(out, file):
    return RunOptions(systems=[file.stem], plugins=[file], dataset="sample", out=out)


def command(out, file):
    return ["run", file.stem, "--plugin", file, "--dataset", "sample", "--out", out]


def calls(file):
    log = file.with_suffix(".py.calls")
    return len(log.read_text()) if log.exists() else 0


def assert_whole(out, commands=1):
    """The folder is as one uninterrupted run of `ECHO` leaves it."""
    (stored,) = ResultsFolder(out).runs()
    assert stored.words == [[target[::-1], "start"] for target in stored.gold.targets]
    assert stored.predictions_path.read_text().count("\tstart\n") == 12
    assert len(json.loads(stored.candidates_path.read_text())) == 12
    client, experiment = Store.of(ResultsFolder(out)).open()
    logged = client.search_runs([experiment], "tags.system != ''")
    assert [each.info.status for each in logged] in (["FINISHED"], ["FINISHED"] * commands)
    assert [each.data.tags["latest"] for each in logged].count("true") == 1
    assert stored.record.system in (out / "site/index.html").read_text()
    assert not [*(out / "runs").rglob("*.part"), *(out / "site").rglob("*.part")]


@pytest.mark.large
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_command_resumes(stop, start, plugin, out):
    once = (
        f"if Path(__file__ + '.calls').exists() and os.getenv('STOP'): os.kill(os.getpid(), {stop})"
    )
    file = plugin("echo", f"import os\n        {once}\n        {ECHO}", "batch_size = 4")
    process = start("lexboard", *command(out, file), env=os.environ | {"STOP": "1"})
    _, messages = process.communicate()
    assert process.returncode in (-signal.SIGKILL, 128 + signal.SIGINT)
    assert "Traceback" not in messages
    assert (calls(file), ResultsFolder(out).runs()) == (4, [])
    assert run(options(out, file)).is_ok
    assert calls(file) == 12 + 1
    assert_whole(out)


class Death(BaseException):
    pass


@pytest.mark.large
def test_dying_at_any_write_leaves_a_folder_that_opens_and_resumes(plugin, out, monkeypatch):
    file, replace = plugin("echo", ECHO, CACHED), Path.replace
    for allowed in range(100):
        folder, writes = shutil.copytree(out, out.with_name(str(allowed))), iter(range(allowed))

        def replace_or_die(scratch, target, writes=writes):
            if next(writes, None) is None:
                # A process that is killed also does no tidying.
                patch.setattr(Path, "unlink", lambda *_, **__: None)
                raise Death
            return replace(scratch, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_or_die)
            try:
                run(options(folder, file))
                break
            except Death:
                pass
        render(shutil.copytree(folder, out.with_name(f"{allowed}-copy")))
        assert run(options(folder, file)).is_ok
        assert calls(file) == 12 * (allowed + 1)
        assert_whole(folder)
    assert 10 < allowed < 99


@contextmanager
def no_file_past(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(("size", "is_cached"), [(1000, False), (1000, True), (30_000, False)])
def test_a_full_disk_is_reported_and_loses_nothing(size, is_cached, plugin, out):
    file = plugin("echo", ECHO, CACHED)
    if is_cached:
        run(options(out, file))
    with no_file_past(size):
        failures = run(options(out, file)).failures
    assert failures and not any(failure.traceback for failure in failures)
    assert len(ResultsFolder(out).runs()) == (is_cached or size > 1000)
    assert run(options(out, file)).is_ok
    assert_whole(out)


@pytest.mark.large
def test_two_commands_share_a_new_folder(start, plugin, tmp_path):
    file, out = plugin("echo", ECHO, f"batch_size = 1; {CACHED}"), tmp_path / "new"
    for process in [start("lexboard", *command(out, file)) for _ in range(2)]:
        messages = process.communicate()[1]
        assert process.returncode == 0, messages
    assert_whole(out, commands=2)


@pytest.mark.parametrize("name", ["run.json", "words.json", "candidates.json", "predictions.tsv"])
def test_running_again_mends_a_damaged_file_of_a_run(name, plugin, outcomes):
    file = plugin("echo", ECHO, CACHED)
    path = outcomes(["echo"], plugins=[file])[0].run.folder / name
    whole = path.read_text()
    path.write_text(whole[:50])
    outcomes(["echo"], plugins=[file])
    assert (path.read_text()[:200], calls(file)) == (whole[:200], 12)


ENTRIES = {str(n): Cached(sha256(bytes(n)).hexdigest() * 2, {}, []) for n in range(2000)}


@pytest.mark.parametrize(
    ("damage", "least"),
    [
        (lambda data: data[: len(data) // 2], 500),
        (lambda data: data[:40960] + b"\xff" * 8192 + data[49152:], 1800),
        (lambda data: bytes(b ^ (at % 4096 == 3000) for at, b in enumerate(data)), 1500),
        (lambda data: b"not a database" * 100, 0),
    ],
    ids=["cut short", "overwritten", "flipped bits", "replaced"],
)
def test_a_damaged_cache_gives_what_is_sound_and_nothing_else(damage, least, tmp_path):
    path = tmp_path / "cache.sqlite"
    with closing(Cache(path)) as cache:
        cache.put(ENTRIES)
    path.write_bytes(damage(path.read_bytes()))
    with closing(Cache(path)) as cache:
        found = cache.get(ENTRIES)
        assert least <= len(found) < len(ENTRIES)
        assert found == {key: ENTRIES[key] for key in found}
        cache.put(ENTRIES)
        assert cache.get(ENTRIES) == ENTRIES


def test_only_a_damaged_entry_is_computed_again(plugin, outcomes, tmp_path):
    file, out = plugin("echo", ECHO, CACHED), tmp_path / "results"
    outcomes(["echo"], plugins=[file])
    with closing(sqlite3.connect(out / "cache.sqlite")) as database, database:
        for row, damage in enumerate([None, "{", '{"value": 1}', b"x\x01\xff"], start=1):
            database.execute("UPDATE entries SET entry = ? WHERE rowid = ?", [damage, row])
    outcomes(["echo"], plugins=[file])
    assert calls(file) == 12 + 4


def test_a_damaged_lexicon_table_is_parsed_again(write, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXBOARD_CACHE", str(tmp_path))
    pairs = write("pairs.tsv", "big\tlarge\n")
    Paraphrases(pairs)
    (table,) = cache_folder().glob("lexicons/*.sqlite")
    table.write_bytes(table.read_bytes().replace(b'["large"]', b'["lodge"]'))
    assert Paraphrases(pairs).of("big") == ["large"]


@pytest.mark.parametrize("is_archive", [False, True])
def test_a_damaged_download_is_fetched_again(is_archive, write, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXBOARD_CACHE", str(tmp_path / "cache"))
    served = write("served", "sound")
    if is_archive:
        with zipfile.ZipFile(served, "w") as archive:
            archive.writestr("folder/words", "sound")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, digits = f"http://127.0.0.1:{server.server_port}/served", sha256(served.read_bytes())
        download = Resource("x", url, f"sha256:{digits.hexdigest()}", "folder" * is_archive)
        file = download.fetch() / ("words" * is_archive)
        file.write_text("sou")
        download.fetch()
        server.shutdown()
    assert file.read_text() == "sound"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "does not load"),
        (lambda folder: os.truncate(folder / "model.safetensors", 999), "does not load"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer's files are missing"),
        (lambda folder: None, "no trained weights"),
    ],
    ids=["no weights", "half the weights", "no tokenizer", "no head"],
)
def test_a_model_that_would_give_random_scores_is_refused(damage, message, tmp_path):
    config = transformers.BertConfig(hidden_size=12, intermediate_size=8, num_hidden_layers=1)
    transformers.BertModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(MASKED).save_pretrained(tmp_path)
    damage(tmp_path)
    with pytest.raises(LexboardError, match=message):
        Runtime().masked(Model(str(tmp_path)))


@pytest.mark.large
@pytest.mark.parametrize("is_declared", [False, True])
def test_a_model_that_is_out_of_reach_is_named(is_declared, lexboard, dead_port, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{dead_port}")
    monkeypatch.setenv("HF_HUB_OFFLINE", str(int(is_declared)))
    setting = "masked_model=nobody/nothing"
    done = lexboard("simplify", "A vast sea.", "vast", "--system", "base", "--set", setting)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: The model nobody/nothing is not a folder, and cannot")


def test_a_model_is_released_when_the_next_system_has_no_use_for_it():
    runtime = Runtime()
    network = weakref.ref(runtime.masked(Model(MASKED)).network)
    runtime.keep_only([Model(MASKED)])
    assert network()
    runtime.keep_only([])
    assert not network()
