"""The files of a stored run and of its set of instances: their text, and reading it back."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

from lexboard.benchmark.datasets import Example, Gold
from lexboard.benchmark.metrics import ranked_words, scored_words
from lexboard.benchmark.results import migrations
from lexboard.benchmark.results.migrations import Json
from lexboard.benchmark.results.private_text import without_private_text
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.results.validation import from_json
from lexboard.systems import Candidate, InputError

FORMAT_VERSION = 2
GOLD, RECORD = "gold.json", "run.json"
CANDIDATES, WORDS, PREDICTIONS = "candidates.json", "words.json", "predictions.tsv"

Stored = TypeVar("Stored")


def run_files(
    folder: Path, record: Record, gold: Gold, rows: Iterable[Sequence[Candidate]]
) -> Iterator[tuple[Path, Iterable[str]]]:
    """Each file's text in pieces, so that only one instance's candidates are held at a time."""
    words: dict[str, tuple[list[str], list[str]]] = {}

    def candidates() -> Iterator[str]:
        for example, row in zip(gold.examples, rows, strict=True):
            pool = [[c.word, c.sources, c.scores, c.offered] for c in row]
            yield f'{", " if words else "{"}"{example.id}": {json.dumps(pool, ensure_ascii=False)}'
            words[example.id] = _word_lists(row, example.target)
        yield "}\n"

    yield gold_file(folder.parent, gold)
    yield folder / CANDIDATES, candidates()
    lines = ("\t".join([e.sentence, e.target, *words[e.id][0]]) + "\n" for e in gold.examples)
    yield folder / PREDICTIONS, lines
    yield folder / WORDS, _json(words)
    yield folder / RECORD, _json({"format": FORMAT_VERSION, **asdict(record)}, indent=2)


def gold_file(folder: Path, gold: Gold) -> tuple[Path, list[str]]:
    # `asdict` would copy every answer.
    content = _fields(gold) | {"examples": list(map(_fields, gold.examples))}
    return folder / GOLD, _json({"format": FORMAT_VERSION, **content})


def _word_lists(row: Sequence[Candidate], target: str) -> tuple[list[str], list[str]]:
    """The words that are scored, and the pool's others."""
    scored = scored_words((c.word for c in row if c.offered), target)
    return scored, [w for w in ranked_words((c.word for c in row), target) if w not in scored]


def _fields(value: Gold | Example) -> dict[str, object]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _json(value: object, indent: int | None = None) -> list[str]:
    return [json.dumps(value, ensure_ascii=False, indent=indent), "\n"]


def read_record(path: Path) -> Record:
    def from_format_1(content: Json) -> Json:
        record = from_json(Record, migrations.record_from_format_1(content))
        return asdict(without_private_text(record))

    return _load(path, Record, from_format_1)


def read_gold(path: Path) -> Gold:
    return _load(path, Gold, migrations.gold_from_format_1)


def read_rows(path: Path, gold: Gold, convert: Callable[[Any], Stored]) -> list[Stored]:
    """What a file holds for each example."""
    by_id = _read_json(path)
    try:
        return [convert(by_id[example.id]) for example in gold.examples]
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(path, error) from error


def _load(path: Path, kind: type[Stored], from_format_1: Callable[[Json], Json]) -> Stored:
    content = _read_json(path)
    try:
        if (found := content.pop("format")) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {found}, from a newer Lexboard. Upgrade to read it."
            )
        return from_json(kind, from_format_1(content) if found == 1 else content)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise _damaged(path, error) from error


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"Cannot read {path} ({error}). Restore it, or remove its folder.")
