"""The speed of `fewshot`, llama.cpp and `transformers.generate`, on a CPU and in one run.

Run it with `python -m lexboard.benchmark.speed.fewshot --server PATH/TO/llama-server`.
"""

import argparse
import resource
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from lexboard.benchmark.datasets import load_gold
from lexboard.benchmark.speed import contenders
from lexboard.benchmark.speed.gguf_file import write_gguf
from lexboard.systems import Execution, Instance, Model
from lexboard.systems.builtin.fewshot import FewShot, Prompt
from lexboard.systems.engine.resources import cache_folder

Contender = Callable[[contenders.Task], AbstractContextManager[contenders.Answering]]
CONTENDERS: dict[str, Contender] = {
    "fewshot": contenders.fewshot,
    "llama.cpp": contenders.llama_cpp,
    "transformers.generate": contenders.generate,
}


@dataclass(frozen=True)
class Timing:
    setting_up: float
    per_instance: float
    peak_bytes: int
    words: list[list[str]]


def measure(name: str, task: contenders.Task, instances: Sequence[Instance]) -> Timing:
    started = time.perf_counter()
    with CONTENDERS[name](task) as answer:
        ready = time.perf_counter()
        words = answer(instances)
        seconds = time.perf_counter() - ready
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(who).ru_maxrss for who in whose)
    unit = 1 if sys.platform == "darwin" else 1024
    return Timing(ready - started, seconds / len(instances), peak * unit, words)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="llama-server", help="llama.cpp's server program")
    parser.add_argument("--model", default=FewShot.model, type=Model.named)
    parser.add_argument("--lang", default="en", help="the language of the TSAR-2022 test sentences")
    parser.add_argument("--instances", default=8, type=int, help="how many each contender gets")
    options = parser.parse_args(arguments)
    if not (server := shutil.which(options.server)):
        parser.error(f"There is no program {options.server}. conda-forge's llama.cpp has it.")
    model = options.model.resolve(options.lang, multilingual=False)
    gguf = cache_folder() / "gguf" / f"{model.revision}.gguf"
    task = contenders.Task(model, Prompt.read(options.lang), Path(server), gguf)
    instances = load_gold(lang=options.lang).sample(options.instances).instances()
    # A process for each, so that it has its own peak of memory.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        if not gguf.exists():
            pool.submit(write_gguf, model, gguf).result()
        print(f"{model}, {len(instances)} instances, {Execution(device='cpu').hardware}\n")
        print("| | Seconds an instance | Ratio | Set-up | Memory | Words | Has our first |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        timings: list[Timing] = []
        for name in CONTENDERS:
            timings.append(pool.submit(measure, name, task, instances).result())
            print(_row(name, timings[-1], timings[0]), flush=True)


def _row(name: str, timing: Timing, ours: Timing) -> str:
    """With the mean number of distinct words, and how often they hold fewshot's first."""
    pairs = zip(ours.words, timing.words, strict=True)
    cells = (
        name,
        f"{timing.per_instance:.2f}",
        f"{timing.per_instance / ours.per_instance:.1f}",
        f"{timing.setting_up:.0f} s",
        f"{timing.peak_bytes / 1e9:.1f} GB",
        f"{fmean(len(set(words)) for words in timing.words):.1f}",
        f"{fmean(not {*own[:1]}.isdisjoint(words) for own, words in pairs):.0%}",
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
