"""Lexboard's own predictions on TSAR-2022's test sets, as the package ships them.

`python -m lexboard.benchmark.recorded RESULTS...` writes them anew from results folders.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from lexboard.benchmark.entries import Entry
from lexboard.benchmark.gold import Gold
from lexboard.benchmark.records import RECORDED, Record
from lexboard.benchmark.results import ResultsFolder, StoredRun, slug
from lexboard.systems.files import write_text

FOLDER = Path(__file__).parent / "data/recorded"


@dataclass(frozen=True)
class Recording:
    """A run without its sentences."""

    record: Record
    #: By instance id, the words that are scored and then the pool's others.
    words: dict[str, list[list[str]]]

    def entry(self, gold: Gold) -> Entry:
        rows = [self.words[example.id] for example in gold.examples]
        record = replace(self.record, variant=[*self.record.variant, RECORDED])
        return Entry.scored(record, gold, [row[0] for row in rows], [a + b for a, b in rows])


def recordings(lang: str) -> Iterator[Recording]:
    """One per system that has been run on a language's test set."""
    for file in sorted(FOLDER.glob(f"{lang}-*.jsonl")):
        record, *rows = map(json.loads, file.read_bytes().splitlines())
        yield Recording(Record(**record), {key: lists for key, *lists in rows})


def write_recording(run: StoredRun) -> Path:
    """A line for the record, then one per instance, so that a change shows as a short diff."""
    rows = zip(run.gold.examples, run.words, run.pools, strict=True)
    lines = [asdict(run.record), *([e.id, words, pool[len(words) :]] for e, words, pool in rows)]
    path = FOLDER / f"{run.gold.lang}-{slug(run.record.system)}.jsonl"
    texts = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in lines)
    write_text(path, "".join(f"{text}\n" for text in texts))
    return path


def main(folders: list[str]) -> None:
    for run in (run for folder in folders for run in ResultsFolder(folder).current_runs()):
        is_whole_test_set = run.gold.name == f"tsar2022-{run.gold.lang}-test"
        if is_whole_test_set and not (run.record.is_submitted or run.record.changed_settings):
            print(write_recording(run))


if __name__ == "__main__":
    main(sys.argv[1:])
