import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lexboard.benchmark import ResultsFolder, load_gold
from lexboard.benchmark.results.record import Record
from lexboard.leaderboard import render
from lexboard.systems import Candidate

HOSTILE = '</script><img src=x onerror="window.broken=1">'


def _store(out, gold, name, right=(), buried=(), **fields):
    """A run with gold first on the `right` instances, and last on the `buried` ones."""

    def row(index, answer):
        words = [answer] * (index in right) + [f"{HOSTILE}{n}" for n in range(11)]
        return [Candidate(word) for word in words + [answer] * (index in buried)]

    record = Record(**{"system": name, "signature": name + gold.digest, "kind": "own"} | fields)
    rows = [row(index, example.answers[0]) for index, example in enumerate(gold.examples)]
    results = ResultsFolder(out)
    results.create()
    return results.store(record, gold, rows)


@pytest.fixture(scope="session")
def store():
    return _store


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Three systems on the English sample, of which `quick` also has Spanish and Portuguese."""
    out = tmp_path_factory.mktemp("site")

    def run(lang, name, right, buried=(), seconds=1.0, **fields):
        usual = {
            "kind": "reimplementation",
            "description": HOSTILE,
            "link": "javascript:alert(1)",
            "command": f"lexboard run {name}",
            "execution": {"device": "cpu"},
            "stage_seconds": {"predict": seconds},
            "processor_seconds": 2 * seconds,
            "hardware": "One machine",
        }
        _store(out, load_gold("sample", lang), name, right, buried, **usual | fields)

    run("en", "slow", range(9), [9], 100.0, kind="own", made_after_gold=True)
    run("en", "quick", range(6, 10), credit="Pérez and Li")
    run("en", HOSTILE, [0], seconds=50.0, execution={}, left_out=["inflection: it has none"])
    run("es", "quick", [0], hardware="Other")
    run("es", "slow", [])
    run("pt", "quick", [], hardware="Other")
    return render(out)


@pytest.fixture(scope="session")
def tsar(data, tmp_path_factory):
    return render(tmp_path_factory.mktemp("tsar"))


@pytest.fixture
def visit(page, site):
    """Opens a view. Any script error, or request for anything but a file, fails the test."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or faults.append(r.url))

    def open_view(state="", file=site):
        page.goto(f"{file.as_uri()}#{state}")
        page.locator(".board:visible, .card, .notice").first.wait_for()
        return page

    yield open_view
    assert (faults, page.evaluate("window.broken")) == ([], None)


class _CachingHandler(SimpleHTTPRequestHandler):
    """Lets a browser keep each script for ten minutes, as GitHub Pages does."""

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600" if ".js" in self.path else "no-store")
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path):
    """The address at which the test's folder is served."""
    handler = partial(_CachingHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
