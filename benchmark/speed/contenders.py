"""Three ways to get ten substitutes from one model and one prompt.

Each loads its model and computes the examples, then yields the function that is timed.
"""

import copy
import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from lexboard.systems import Execution, Instance, LexboardError, Model, Runtime
from lexboard.systems.builtin.fewshot import FewShot, FewShotWords, Prompt, ReverseScores
from lexboard.systems.builtin.fewshot.prompt import question
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.models.loading import hub_options

WORDS = 10
_MOST_TOKENS = 8

Answering = Callable[[Sequence[Instance]], list[list[str]]]


@dataclass(frozen=True)
class Task:
    model: Model
    prompt: Prompt
    #: llama.cpp's server program, and the model's file for it.
    server: Path
    gguf: Path


@contextmanager
def fewshot(task: Task) -> Iterator[Answering]:
    """The whole system, with its reverse questions."""
    runtime = Runtime(Execution(device="cpu"))
    predictor = Predictor(FewShot, task.prompt.lang, {"model": task.model}, runtime)
    for stage in (FewShotWords, ReverseScores):
        stage(task.model, task.prompt).compute([], runtime)
    yield lambda instances: [[c.word for c in row] for row in predictor.predict(instances).rows]


@contextmanager
def generate(task: Task) -> Iterator[Answering]:
    """A search with ten beams, which share the work on the examples and on the sentence."""
    options = hub_options(task.model)
    is_native = torch.backends.cpu.get_cpu_capability() == "AVX512" and (
        torch.cpu.get_capabilities().get("avx512_bf16")
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(task.model.name, **options)
    network: Any = transformers.AutoModelForCausalLM.from_pretrained(
        task.model.name, dtype=torch.bfloat16 if is_native else torch.float32, **options
    ).requires_grad_(False)
    texts = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
    ends = [token for token, text in enumerate(texts) if text in ("\n", "\n\n")]
    opening = torch.tensor([tokenizer.encode(task.prompt.opening)])
    examples = transformers.DynamicCache(config=network.config)
    network.base_model(opening, cache=examples, use_cache=True)

    def answer(instance: Instance) -> list[str]:
        ids = torch.tensor([tokenizer.encode(task.prompt.opening + question(instance))])
        cache = copy.deepcopy(examples)
        network.base_model(ids[:, opening.shape[1] : -1], cache=cache, use_cache=True)
        cache.batch_repeat_interleave(WORDS)
        beams = network.generate(
            ids,
            cache=cache,
            use_cache=True,
            do_sample=False,
            num_beams=WORDS,
            num_return_sequences=WORDS,
            length_penalty=0.0,
            max_new_tokens=_MOST_TOKENS,
            eos_token_id=ends,
            pad_token_id=ends[0],
        )
        return [text.strip() for text in tokenizer.batch_decode(beams[:, ids.shape[1] :])]

    yield lambda instances: list(map(answer, instances))


@contextmanager
def llama_cpp(task: Task) -> Iterator[Answering]:
    """Ten samples in parallel slots, which share the examples and the sentence.

    Its server has no beam search. Samples repeat, so this is less work than ten distinct words.
    """
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --threads {torch.get_num_threads()} --device none "
    flags += f"--parallel {WORDS} --kv-unified --ctx-size 4096 --cache-ram 0 --log-disable"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def complete(text: str, **options: object) -> Any:
        body = json.dumps({"prompt": text, "cache_prompt": True, "id_slot": 0, **options})
        with opener.open(f"http://127.0.0.1:{port}/completion", body.encode()) as reply:
            return json.load(reply)

    def answer(instance: Instance) -> list[str]:
        text = task.prompt.opening + question(instance)
        options = {"n_cmpl": WORDS, "n_predict": _MOST_TOKENS, "stop": ["\n"], "temperature": 1}
        return [sample["content"].strip() for sample in complete(text, **options)]

    with subprocess.Popen([task.server, "--model", task.gguf, *flags.split()]) as server:
        try:
            while server.poll() is None:
                with suppress(OSError):  # It refuses requests until its model is loaded.
                    complete(task.prompt.opening, n_predict=1)
                    break
                time.sleep(0.5)
            else:
                raise LexboardError(f"{task.server} ended with status {server.returncode}.")
            yield lambda instances: list(map(answer, instances))
        finally:
            server.kill()
