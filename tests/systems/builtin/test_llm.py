import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from lexboard.benchmark import ResultsFolder, RunOptions
from lexboard.benchmark.tracking.store import open_experiment
from lexboard.leaderboard import run
from lexboard.systems import Simplifier
from lexboard.systems.builtin.llm.replies import parse_reply
from lexboard.systems.registry import find_systems

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-very-secret-key"


@pytest.mark.parametrize(
    "reply",
    [
        "1. big\n2. very large\n3. great",
        'Sure! Here are some words:\n\n1) **Big** - of size\n2) "very large" (informal)\n'
        "3) great: also good\n\nHope it helps!",
        "1. big 2. very large 3. great",
        "1. [MASK]\n2. big\n3. <mask>\n4. very large\n5. <|im_start|>\n6. great\n7. 🙂",
        "- big\n- vast\n* very large\n• big\n• great.",
        "big\nvery large\ngreat",
        "Here are simpler words: big, very large, and great. Let me know if you need more, please.",
        'You could say "big" or "very large", and in some cases "great" works for "vast" too.',
        '```json\n{"words": ["big", "very large", "great"]}\n```',
        "<think>\n1. huge?\n2. no\n</think>\nbig; very large; great",
        "Let me see, 1. huge</think>['big', 'very large', 'great']",
    ],
)
def test_untidy_replies_give_their_words(reply):
    assert parse_reply(reply, "vast") == ["big", "very large", "great"]


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "Lo siento, no puedo ayudar.",
        "<think>1. big\n2. large",
        "The word already is about as simple as it can be.",
        "",
    ],
)
def test_refusals_and_unfinished_thoughts_give_none(reply):
    assert parse_reply(reply, "vast") == []


def test_a_word_that_was_cut_off_is_dropped():
    assert parse_reply("1. big\n2. lar", "vast", is_cut_off=True) == ["big"]
    assert parse_reply("1. big\n2. large\n3.", "vast", is_cut_off=True) == ["big", "large"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][0]
        with server.lock:
            server.keys.append(self.headers["Authorization"])
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
            status, text = server.answer(prompt["content"], len(server.keys))
        time.sleep(0.02)
        body = {"error": {"message": f"Bad key {server.keys[-1]}"}}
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
    client, experiment = open_experiment(ResultsFolder(out))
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
    assert [
        stored.record.label.partition("@")[0] for stored in ResultsFolder(out).current_runs()
    ] == [
        "llm (model=one)",
        "llm (model=two, prompt_file=prompts.txt",
    ]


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


def test_a_real_model_answers_alike_in_process_and_behind_a_server(real_server):
    settings = {"model": SMALL, "max_tokens": 40, "prompt": "List five synonyms of '{target}'."}
    local, served = (
        [c.word for c in Simplifier("llm", settings=settings | more)("A happy dog.", "happy")]
        for more in ({}, {"endpoint": real_server})
    )
    assert local == served != []
