"""The results folder: the record from which scores, the site and MLflow runs derive."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lexboard.benchmark.gold import Example, Gold
from lexboard.benchmark.metrics import ranked_words, scored_words
from lexboard.benchmark.records import Record
from lexboard.systems import Candidate, InputError
from lexboard.systems.files import write_text
from lexboard.systems.fingerprints import digest

DEFAULT_FOLDER = Path("lexboard-results")
FORMAT_VERSION = 1
_WORDS = "words.json"

Rows = Sequence[Sequence[Candidate]]


@dataclass(frozen=True)
class StoredRun:
    """One system's predictions for one set of instances."""

    record: Record
    gold: Gold
    folder: Path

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
        return [by_id[example.id] for example in self.gold.examples]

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

    def store(self, record: Record, gold: Gold, rows: Rows) -> StoredRun:
        """Write a run. One with another signature is never overwritten."""
        table = f"{slug(gold.name)}-{gold.digest}"
        name = f"{slug(record.system)}-{digest(record.signature)[:12]}"
        run = StoredRun(record, gold, self.path / "runs" / table / name)
        pairs = list(zip(gold.examples, rows, strict=True))
        pools = {e.id: [[c.word, c.sources, c.scores, c.offered] for c in row] for e, row in pairs}
        _write_json(run.folder.parent / "gold.json", {"format": FORMAT_VERSION, **asdict(gold)})
        _write_json(run.candidates_path, pools)
        _write_json(run.folder / _WORDS, {e.id: _word_lists(row, e.target) for e, row in pairs})
        lines = (
            "\t".join([example.sentence, example.target, *words]) + "\n"
            for example, words in zip(gold.examples, run.words, strict=True)
        )
        write_text(run.predictions_path, "".join(lines))
        _write_json(run.folder / "run.json", {"format": FORMAT_VERSION, **asdict(record)}, indent=2)
        return run

    def runs(self) -> list[StoredRun]:
        """Every stored run, oldest first."""
        gold_in = cache(lambda table: _load(table / "gold.json", _gold))
        runs = [
            StoredRun(_load(file, Record), gold_in(file.parent.parent), file.parent)
            for file in sorted(self.path.glob("runs/*/*/run.json"))
        ]
        return sorted(runs, key=lambda run: run.record.created)

    def current_runs(self) -> list[StoredRun]:
        """The newest run under each label for each set of instances."""
        newest = {(r.gold.digest, r.record.label, r.record.is_submitted): r for r in self.runs()}
        return list(newest.values())

    def remove(self, run: StoredRun) -> None:
        (run.folder / "run.json").unlink()
        shutil.rmtree(run.folder)


def _word_lists(row: Sequence[Candidate], target: str) -> tuple[list[str], list[str]]:
    """The words that are scored, and the pool's others."""
    scored = scored_words((c.word for c in row if c.offered), target)
    return scored, [w for w in ranked_words((c.word for c in row), target) if w not in scored]


def slug(name: str) -> str:
    """A name that is safe as a file's on any system."""
    return re.sub(r"[^A-Za-z0-9+_-]", "_", name)[:60]


def _gold(examples: list[dict[str, Any]], **fields: Any) -> Gold:
    rows = (Example(e["sentence"], e["target"], tuple(e["answers"]), e["line"]) for e in examples)
    return Gold(examples=tuple(rows), **fields)


def _load(path: Path, build: Callable[..., Any]) -> Any:
    fields = _read_json(path)
    try:
        if (found := fields.pop("format")) != FORMAT_VERSION:
            raise InputError(
                f"{path} has format {found}, from a newer Lexboard. Upgrade to read it."
            )
        return build(**fields)
    except (KeyError, TypeError, AttributeError) as error:
        raise _damaged(path, error) from error


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"Cannot read {path} ({error}). Restore it, or remove its folder.")


def _write_json(path: Path, value: object, indent: int | None = None) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=indent) + "\n")
