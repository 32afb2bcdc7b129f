import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from lexboard.benchmark import DATASETS, RunOptions, load_gold
from lexboard.leaderboard import render, run

SENTENCE = "Die Gäste verweilten lange im Garten. "
FILES = {
    "multilex_trial_de_ls.tsv": f"{SENTENCE}\tverweilen \tblieben \tblieben\tsaßen\n",
    "multils_test_german_ls_unlabelled.tsv": f"{SENTENCE}\tverweilen\n",
    "multils_test_german_ls_labels.tsv": "context\ttoken\tsubstitution_1\tsubstitution_2\n"
    f"{SENTENCE}\tverweilen\tblieben\t\n",
}


class Handler(BaseHTTPRequestHandler):
    """Serves the public files to anybody, and the answers as the hub does."""

    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        is_refused = name.endswith("_labels.tsv") and self.headers["Authorization"] != "Bearer mine"
        body = b"" if is_refused else FILES.get(name, "").encode()
        self.send_response(401 if is_refused else 200 if body else 404)
        self.send_header(*(("X-Error-Code", "GatedRepo") if is_refused else ("ETag", '"abc"')))
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def _served(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address, spec = f"http://127.0.0.1:{server.server_port}", DATASETS["multils"]

        def served(split):
            resource = spec.downloads["de", split]
            name = resource.url.rpartition("/")[2]
            sha256 = hashlib.sha256(FILES[name].encode()).hexdigest()
            return replace(resource, url=f"{address}/{name}", hash=f"sha256:{sha256}")

        test = replace(spec.files["de", "test"], public=served("test"))
        files = {("de", "trial"): served("trial"), ("de", "test"): test}
        monkeypatch.setitem(DATASETS, "multils", replace(spec, files=files))
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_TOKEN", "another")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield
        server.shutdown()


@pytest.fixture
def run_on(plugin, out):
    file = plugin("stay", "return [['blieben']] * len(instances)", "languages = ('*',)")
    options = RunOptions(
        systems=["stay"], plugins=[file], dataset="multils", langs=["all"], out=out
    )
    return lambda split: run(replace(options, split=split)).successes[0]


def test_the_trial_split_is_scored_and_never_published(run_on, out):
    assert run_on("trial").metrics["ACC@1@Top1"] == 1
    site = render(out, own_instances=True).parent
    published = "".join(file.read_text() for file in site.rglob("*.*"))
    assert "MultiLS" in published
    assert not any(word in published for word in ("verweil", "Garten", "blieben"))


def test_without_access_the_public_sentences_get_predictions(run_on):
    success = run_on("test")
    assert success.metrics == {} and "hf auth login" in success.run.gold.note
    assert success.run.predictions_path.read_text().endswith("\tverweilen\tblieben\n")


def test_the_test_answers_come_with_the_users_login_and_only_once(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "mine")
    (example,) = load_gold("multils").examples
    assert (example.instance.target, example.answers) == ("verweilten", ("blieben",))
    monkeypatch.setenv("HF_TOKEN", "another")
    assert load_gold("multils").examples == (example,)
