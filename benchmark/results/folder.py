"""The results folder: the record from which scores, the site and MLflow runs derive."""

import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from lexboard.benchmark.datasets.gold import Example, Gold
from lexboard.benchmark.metrics import ranked_words, scored_words
from lexboard.benchmark.results import migrations
from lexboard.benchmark.results.migrations import Json
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.results.validation import from_json
from lexboard.systems import Candidate, InputError, LexboardError
from lexboard.systems.engine.files import remove_scratch, write_files
from lexboard.systems.engine.fingerprints import digest

DEFAULT_FOLDER = Path("lexboard-results")
FORMAT_VERSION = 2
_WORDS = "words.json"

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class StoredRun:
    """One system's predictions for one set of instances."""

    record: Record
    gold: Gold
    folder: Path

    def __repr__(self) -> str:
        return f"<StoredRun: {self.record.label} on {self.gold.name}>"

    @property
    def place(self) -> str:
        """Its folder within the results folder, wherever that is moved."""
        return "/".join(self.folder.parts[-3:])

    @property
    def predictions_path(self) -> Path:
        """The first ten candidates, in the task's format."""
        return self.folder / "predictions.tsv"

    @property
    def candidates_path(self) -> Path:
        """Every candidate by instance id, as `[word, sources, scores, offered]`."""
        return self.folder / "candidates.json"

    @cached_property
    def _word_lists(self) -> list[list[list[str]]]:
        """Kept apart from the candidates' scores, which are many times larger."""
        by_id = _read_json(self.folder / _WORDS)
        try:
            return [by_id[example.id] for example in self.gold.examples]
        except (KeyError, TypeError) as error:
            raise _damaged(self.folder / _WORDS, error) from error

    @property
    def words(self) -> list[list[str]]:
        """The words that are scored for each example."""
        return [scored for scored, _ in self._word_lists]

    @property
    def pools(self) -> list[list[str]]:
        """Every word that the system considered for each example."""
        return [scored + others for scored, others in self._word_lists]


class ResultsFolder:
    """Reads and writes a results folder. A run exists once its `run.json` does."""

    def __init__(self, path: Path | str = DEFAULT_FOLDER) -> None:
        self.path = Path(path).expanduser().resolve()
        self.cache_path = self.path / "cache.sqlite"
        self.mlflow_path = self.path / "mlflow.db"
        self.page_path = self.path / "site" / "index.html"

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {self.path} for results: {error.strerror}.") from error

    def store(self, record: Record, gold: Gold, rows: Iterable[Sequence[Candidate]]) -> StoredRun:
        """Write a run. One with another signature is never overwritten."""
        from filelock import FileLock

        run = StoredRun(record, gold, self._folder(record, gold))
        try:
            with FileLock(self.path / ".runs.lock"):
                remove_scratch(run.folder)
                write_files(_files(run, rows))
        except OSError as error:
            raise LexboardError(
                f"Cannot write to {self.path}: {error.strerror}. Mend that and run this again: "
                "it resumes."
            ) from error
        return run

    def store_gold(self, gold: Gold) -> None:
        """Write a set of instances alone. It outlives its runs."""
        write_files([_gold_file(self._set_folder(gold), gold)])

    def stored_gold(self, digest: str) -> Gold | None:
        """The set of instances with this digest, if it was ever stored here."""
        return next(map(_read_gold, self.path.glob(f"runs/*-{digest}/gold.json")), None)

    def as_first_stored(self, record: Record, gold: Gold) -> Record:
        """The stored record that this one merely repeats, if its row still shows that one."""
        own = self._folder(record, gold) / "run.json"
        with suppress(InputError):
            stored = _read_record(own)
            rivals = (
                _read_record(f) for f in own.parents[1].glob(f"{slug(record.system)}-*/run.json")
            )
            is_newest = all(r.created <= stored.created for r in rivals if r.label == record.label)
            repeated = replace(
                record, created=stored.created, loading_seconds=stored.loading_seconds
            )
            if is_newest and repeated == stored:
                return stored
        return record

    def _set_folder(self, gold: Gold) -> Path:
        return self.path / "runs" / f"{slug(gold.name)}-{gold.digest}"

    def _folder(self, record: Record, gold: Gold) -> Path:
        # A setting that is changed to its default has a row of its own, but the same signature.
        key = digest(record.signature, *record.variant.assignments)[:12]
        return self._set_folder(gold) / f"{slug(record.system)}-{key}"

    def runs(self) -> list[StoredRun]:
        """Every stored run, oldest first."""
        gold_in = cache(lambda table: _read_gold(table / "gold.json"))
        runs = [
            StoredRun(_read_record(file), gold_in(file.parent.parent), file.parent)
            for file in sorted(self.path.glob("runs/*/*/run.json"))
        ]
        return sorted(runs, key=lambda run: run.record.created)

    def current_runs(self) -> list[StoredRun]:
        """The newest run under each label for each set of instances."""
        newest = {(r.gold.digest, r.record.label, r.record.is_submitted): r for r in self.runs()}
        return list(newest.values())

    def current_runs_with(self, others: Sequence[Path | str]) -> list[StoredRun]:
        """These and other folders' current runs, oldest first. A copy of a run counts once."""
        runs = self.current_runs()
        for other in map(ResultsFolder, others):
            if not (found := other.current_runs()):
                raise InputError(f"There are no runs in {other.path}.")
            runs += found
        runs.sort(key=lambda run: run.record.created)
        return list({(r.gold.digest, r.record.label, r.record.signature): r for r in runs}.values())

    def remove(self, run: StoredRun) -> None:
        (run.folder / "run.json").unlink()
        shutil.rmtree(run.folder)


def _files(
    run: StoredRun, rows: Iterable[Sequence[Candidate]]
) -> Iterator[tuple[Path, Iterable[str]]]:
    """Each file's text in pieces, so that only one instance's candidates are held at a time."""
    examples = run.gold.examples
    words: dict[str, tuple[list[str], list[str]]] = {}

    def candidates() -> Iterator[str]:
        for example, row in zip(examples, rows, strict=True):
            pool = [[c.word, c.sources, c.scores, c.offered] for c in row]
            yield f'{", " if words else "{"}"{example.id}": {json.dumps(pool, ensure_ascii=False)}'
            words[example.id] = _word_lists(row, example.target)
        yield "}\n"

    yield _gold_file(run.folder.parent, run.gold)
    yield run.candidates_path, candidates()
    lines = ("\t".join([e.sentence, e.target, *words[e.id][0]]) + "\n" for e in examples)
    yield run.predictions_path, lines
    yield run.folder / _WORDS, _json(words)
    yield run.folder / "run.json", _json({"format": FORMAT_VERSION, **asdict(run.record)}, indent=2)


def _gold_file(folder: Path, gold: Gold) -> tuple[Path, list[str]]:
    # `asdict` would copy every answer.
    content = _fields(gold) | {"examples": list(map(_fields, gold.examples))}
    return folder / "gold.json", _json({"format": FORMAT_VERSION, **content})


def _word_lists(row: Sequence[Candidate], target: str) -> tuple[list[str], list[str]]:
    """The words that are scored, and the pool's others."""
    scored = scored_words((c.word for c in row if c.offered), target)
    return scored, [w for w in ranked_words((c.word for c in row), target) if w not in scored]


def slug(name: str) -> str:
    """A name that is safe as a file's on any system."""
    return re.sub(r"[^A-Za-z0-9+_-]", "_", name)[:60]


def _read_record(path: Path) -> Record:
    return _load(path, Record, migrations.record_from_format_1)


def _read_gold(path: Path) -> Gold:
    return _load(path, Gold, migrations.gold_from_format_1)


def _load(path: Path, kind: type[Stored], from_format_1: Callable[[Json], Json]) -> Stored:
    fields = _read_json(path)
    try:
        if (found := fields.pop("format")) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {found}, from a newer Lexboard. Upgrade to read it."
            )
        return from_json(kind, from_format_1(fields) if found == 1 else fields)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise _damaged(path, error) from error


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"Cannot read {path} ({error}). Restore it, or remove its folder.")


def _fields(value: Gold | Example) -> dict[str, object]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _json(value: object, indent: int | None = None) -> list[str]:
    return [json.dumps(value, ensure_ascii=False, indent=indent), "\n"]
