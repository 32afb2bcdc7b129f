import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from lexboard.benchmark import Reporter, ResultsFolder, RunOptions
from lexboard.benchmark.tracking.store import Store
from lexboard.leaderboard import compare, run
from lexboard.systems import Execution, Simplifier
from lexboard.systems.registry import find_systems

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-very-secret-key"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][0]
        with server.lock:
            server.keys.append(self.headers["Authorization"])
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
            server.requests.append(request | {"path": self.path, "key": self.headers["api-key"]})
            status, text = server.refuse(request) or server.answer(
                prompt["content"], len(server.keys)
            )
        time.sleep(0.02)
        body = {"error": {"message": f"Bad key {server.keys[-1]}", "code": text}}
        if status == 200:
            choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            body = {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}
        with server.lock:
            server.busy -= 1
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "LEXBOARD_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.lock, server.keys, server.busy, server.busiest = threading.Lock(), [], 0, 0
        server.answer = lambda prompt, number: (200, "1. start")
        server.requests, server.refuse = [], lambda request: None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_llm(server, out):
    def run_with(**settings):
        settings = {"model": "one", "endpoint": server.url} | settings
        return run(RunOptions(systems=["llm"], dataset="sample", settings=settings, out=out))

    return run_with


def test_llm_runs_only_when_named():
    assert "llm" not in [system.name for system in find_systems([])]


def test_requests_are_bounded_retried_counted_and_made_once(run_llm, server, out):
    server.answer = lambda prompt, number: ({1: 429, 2: 503}.get(number, 200), "1. start")
    assert run_llm(concurrency=3).successes[0].metrics["ACC@1"] == pytest.approx(1 / 12)
    assert (len(server.keys), server.busiest <= 3) == (14, True)
    run_llm(concurrency=2)
    assert len(server.keys) == 14
    client, experiment = Store.of(ResultsFolder(out)).open()
    logged = client.search_runs([experiment], "metrics.prompt_tokens > 0")
    assert [run.data.metrics["prompt_tokens"] for run in logged] == [12 * 7] * 2


@pytest.mark.parametrize("fault", [(500, ""), (200, None)])
def test_a_failed_request_is_no_answer_and_wastes_no_other(fault, run_llm, server, out):
    server.answer = lambda prompt, number: fault if "substantially" in prompt else (200, "1. start")
    assert not run_llm(retries=0).is_ok
    assert ResultsFolder(out).runs() == []
    server.answer = lambda prompt, number: (200, "1. greatly")
    assert run_llm(retries=0).successes[0].run.words[-2:] == [["start"], ["greatly"]]
    assert len(server.keys) == 13


def test_a_key_reaches_the_server_and_nothing_else(run_llm, server, out, monkeypatch):
    monkeypatch.setenv("LEXBOARD_API_KEY", KEY)
    run_llm()
    server.answer = lambda prompt, number: (401, "")
    (failure,) = run_llm(model="two").failures
    assert set(server.keys) == {f"Bearer {KEY}"}
    assert "Bad key" in failure.reason and KEY not in failure.reason + failure.traceback
    stored = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert KEY.encode() not in stored and server.url.encode() not in stored


def test_openais_key_goes_only_to_its_own_endpoint(run_llm, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    run_llm()
    assert f"Bearer {KEY}" not in server.keys
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    run_llm(model="two", endpoint="")
    assert server.keys[-1] == f"Bearer {KEY}"


def test_models_stand_under_their_own_names_and_prompts_merge(run_llm, server, write, out):
    server.answer = lambda prompt, _: (200, "a, b, c" if prompt.startswith("First") else "b, c")
    run_llm()
    prompts = write("prompts.txt", "First {target} {x}\r\n---\r\nSecond {target}\r\n")
    assert run_llm(model="two", prompt_file=prompts).successes[0].run.words[0] == ["b", "a", "c"]
    records = [stored.record for stored in ResultsFolder(out).current_runs()]
    assert [record.label_without_hidden.partition("@")[0] for record in records] == [
        "llm (model=one)",
        "llm (model=two, prompt_file=prompts.txt",
    ]
    gold = ResultsFolder(out).runs()[0].gold
    assert records[0].label in compare(["llm (model=one)"], gold, out=out).table().text()


def ask(server, sentence="A vast sea.", target="vast", lang="en", **settings):
    settings = {"model": "one", "endpoint": server.url} | settings
    return [c.word for c in Simplifier("llm", lang=lang, settings=settings)(sentence, target)]


def test_structured_output_is_asked_for_unless_it_is_switched_off(server):
    server.answer = lambda *_: (200, '{"words": ["big", "wide"]}')
    assert ask(server) == ask(server, structured=False) == ["big", "wide"]
    structured, plain = server.requests
    assert structured["response_format"]["json_schema"]["schema"]["required"] == ["words"]
    assert "response_format" not in plain


def test_an_endpoints_dialect_is_learnt_once(run_llm, server):
    def refuse(request):
        if "max_tokens" in request:
            return 400, "Use 'max_completion_tokens' instead."
        return (422, "Unexpected field") if "response_format" in request else None

    server.refuse = refuse
    assert run_llm(concurrency=1).successes[0].run.words[0] == ["start"]
    assert len(server.requests) == 2 + 12
    assert server.requests[-1]["max_completion_tokens"] == 512


def test_an_address_with_a_version_and_a_reply_in_parts(server, monkeypatch):
    monkeypatch.setenv("LEXBOARD_API_KEY", KEY)
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "1. wide"}]}
    parts = [thought, {"type": "text", "text": "1. big\n"}, {"type": "text", "text": "2. large"}]
    server.answer = lambda *_: (200, parts)
    for path in ("", "/chat/completions"):
        assert ask(server, endpoint=f"{server.url}{path}?api-version=2025-01") == ["big", "large"]
        assert server.requests[-1]["path"] == "/v1/chat/completions?api-version=2025-01"
        assert server.requests[-1]["key"] == KEY


def test_replies_without_words_are_misses_that_are_counted_and_shown(server, out):
    odd = {1: (400, "content_filter"), 2: (200, "I can't help."), 3: (200, "12 + 30 = 42")}
    server.answer = lambda prompt, number: odd.get(number, (200, "1. start"))
    settings, notes = {"model": "one", "endpoint": server.url}, []
    reporter = Reporter()
    reporter.note = notes.append
    report = run(
        RunOptions(systems=["llm"], dataset="sample", settings=settings, out=out), reporter
    )
    stored = report.successes[0].run
    assert report.is_ok and stored.words.count([]) == 3
    counts = stored.record.counts
    assert (counts["replies_refused"], counts["replies_not_understood"]) == (2, 1)
    assert sum("'12 + 30 = 42'" in note for note in notes) == 1


def test_the_prompt_names_the_language_and_german_nouns_keep_their_capital(server):
    server.answer = lambda *_: (200, "1. Haus\n2. wohnung")
    assert ask(server, "Das Gebäude ist alt.", "Gebäude", "de") == ["Haus", "Wohnung"]
    assert "Answer in German" in server.requests[0]["messages"][0]["content"]
    server.answer = lambda *_: (200, "1. Groß\n2. Breit")
    assert ask(server, "Das Haus ist riesig.", "riesig", "de") == ["groß", "breit"]


def test_replies_that_a_release_cached_are_not_asked_for_again(released, monkeypatch):
    monkeypatch.setattr("openai.OpenAI", None)
    settings = {"model": "tiny", "endpoint": "http://127.0.0.1:18653/v1"}
    dataset, out = str(released / "private.tsv"), released / "results"
    report = run(RunOptions(systems=["llm"], dataset=dataset, settings=settings, out=out))
    assert report.is_ok and report.successes[0].run.words == [["help", "build", "huge"]] * 12


@pytest.fixture
def real_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL, "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        for _ in range(1200):
            assert process.poll() is None, (tmp_path / "log").read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
        process.kill()


@pytest.mark.large
def test_a_real_model_answers_alike_in_process_and_behind_a_server(real_server):
    settings = {"model": SMALL, "max_tokens": 40, "prompt": "List five synonyms of '{target}'."}
    local, served = (
        [
            c.word
            for c in Simplifier(
                "llm", settings=settings | more, execution=Execution(precision="float32")
            )("A happy dog.", "happy")
        ]
        for more in ({}, {"endpoint": real_server})
    )
    assert local == served != []
