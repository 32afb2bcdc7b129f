import csv
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lexboard.benchmark import DATASETS, fetch, load_dataset, load_gold
from lexboard.benchmark.published.official import published_files
from lexboard.systems import UnavailableError, list_systems
from lexboard.systems.engine.resources import Resource, cache_folder

CONTENT = b"A big dog.\tbig\tlarge\n" * 100


def sha256(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()
        self.wfile.write(self.server.content[: self.server.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(offline):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.cut_at, server.requests = CONTENT, None, 0
        server.url = f"http://127.0.0.1:{server.server_port}/file"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def resource(server):
    return Resource("set/file.tsv", server.url, sha256(CONTENT))


def test_a_file_downloads_once(resource, server):
    assert resource.fetch().read_bytes() == resource.fetch().read_bytes() == CONTENT
    assert server.requests == 1


@pytest.mark.parametrize("fault", [{"cut_at": 50}, {"content": b"something else"}])
def test_a_broken_transfer_or_wrong_hash_leaves_nothing_behind(resource, server, fault):
    vars(server).update(fault)
    with pytest.raises(UnavailableError, match=rf"set/file\.tsv from {server.url}.*LEXBOARD_DATA"):
        resource.fetch()
    assert not [path for path in cache_folder().rglob("*") if path.is_file()]
    server.content, server.cut_at = CONTENT, None
    assert resource.fetch().read_bytes() == CONTENT


def test_a_damaged_download_is_fetched_again(resource):
    resource.fetch().write_bytes(b"damaged")
    assert resource.fetch().read_bytes() == CONTENT


def test_the_data_folder_comes_first_and_is_checked(resource, server, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXBOARD_DATA", str(tmp_path))
    (tmp_path / "set").mkdir()
    (tmp_path / resource.path).write_bytes(CONTENT)
    assert resource.fetch() == tmp_path / resource.path
    (tmp_path / resource.path).write_bytes(b"edited")
    with pytest.raises(UnavailableError, match="does not have the hash"):
        resource.fetch()
    assert server.requests == 0


@pytest.mark.parametrize(
    ("lang", "sizes"), [("en", [373, 10]), ("es", [368, 12]), ("pt", [374, 10])]
)
def test_tsar_loads_as_hugging_face_datasets(data, lang, sizes):
    import datasets

    test, trial = (load_dataset("tsar2022", lang, split) for split in ("test", "trial"))
    assert isinstance(test, datasets.Dataset)
    assert [len(set(test["id"])), len(trial)] == sizes
    assert all(row["sentence"][row["start"] : row["end"]] == row["target"] for row in test)


@pytest.mark.parametrize("lang", ["en", "ca", "de", "es", "fil", "fr", "it", "ja", "pt", "si"])
def test_the_sample_needs_no_download(offline, lang):
    gold = load_gold("sample", lang)
    assert [e.instance.target for e in gold.examples if e.span] == gold.targets
    assert len(gold.examples) == 12


def test_a_larger_sample_holds_the_smaller_and_is_another_set():
    gold = load_gold("sample")
    assert set(gold.sample(3).examples) < set(gold.sample(7).examples)
    assert len({gold.digest, gold.sample(3).digest, gold.sample(12).digest}) == 2


def test_an_archive_is_unpacked_once(server):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("outer/inner/words.txt", "big")
    server.content = archive.getvalue()
    resource = Resource("lexicon", server.url, sha256(server.content), "outer/inner")
    assert (resource.fetch() / "words.txt").read_text() == "big"
    assert {path.name for path in resource.fetch().parent.iterdir()} == {
        "lexicon",
        "lexicon.digest",
    }
    assert server.requests == 1


def test_every_address_and_hash_is_the_published_one(data):
    with (data / "SOURCES.tsv").open(encoding="utf-8") as file:
        sources = {
            (path.rstrip("/"), url, digest)
            for path, url, digest, *_ in csv.reader(file, delimiter="\t")
        }
    resources = [
        *(f for name, d in DATASETS.items() if name != "multils" for f in d.downloads.values()),
        *(f.resource for f in published_files()),
    ]
    for system in list_systems().values():
        for lang in system.languages:
            resources += system.blank({}, lang).resources()
    assert len(set(resources)) > 40
    assert {(r.path, r.url, r.hash) for r in resources} <= sources
    with (data / "multils.tsv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    published = {(lang, split.split(",")[0]): (url, hash) for lang, split, _, _, url, hash in rows}
    assert {part: (r.url, r.hash) for part, r in DATASETS["multils"].downloads.items()} == published


def test_fetch_tries_everything_and_reports_what_it_could_not_get(offline):
    errors = fetch(["ppdb"], ["en"])
    for name in ("tsar2022_en_trial_gold.tsv", "lspg_en.tsv", "mwa_ppdb"):
        assert sum(name in error for error in errors) == 1
