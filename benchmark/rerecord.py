"""Writing the recorded runs anew: `python -m lexboard.benchmark.rerecord RESULTS...`."""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path

from lexboard.benchmark.published.official import is_whole_test_set
from lexboard.benchmark.published.recorded import FOLDER
from lexboard.benchmark.results.folder import ResultsFolder, StoredRun, slug
from lexboard.benchmark.results.record import Record
from lexboard.systems.engine.files import write_text


def in_processor_time(record: Record) -> Record:
    """A record whose stages share out its processor time, which other work does not inflate."""
    if not (record.processor_seconds and record.seconds):
        return record
    scale = record.processor_seconds / record.seconds
    return replace(record, stage_seconds={n: s * scale for n, s in record.stage_seconds.items()})


def write_recording(run: StoredRun) -> Path:
    """A line for the record, then one per instance, so that a change shows as a short diff."""
    rows = zip(run.gold.examples, run.words, run.pools, strict=True)
    record = asdict(in_processor_time(run.record))
    lines = [record, *([e.id, words, pool[len(words) :]] for e, words, pool in rows)]
    path = FOLDER / f"{run.gold.lang}-{slug(run.record.system)}.jsonl"
    texts = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in lines)
    write_text(path, "".join(f"{text}\n" for text in texts))
    return path


def main(folders: list[str]) -> None:
    for run in (run for folder in folders for run in ResultsFolder(folder).current_runs()):
        if is_whole_test_set(run.gold) and not (
            run.record.is_submitted or run.record.variant.changes
        ):
            print(write_recording(run))


if __name__ == "__main__":
    main(sys.argv[1:])
