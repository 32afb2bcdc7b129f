"""Scoring a prediction file, and saying what was odd about it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lexboard.benchmark.datasets.catalogue import DATASETS, load_gold
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.datasets.matching import Matching, match_rows
from lexboard.benchmark.datasets.reading import Row, read_rows
from lexboard.benchmark.metrics import MAX_CANDIDATES, ranked_words, scored_words
from lexboard.systems import InputError, UnavailableError

_MAX_LISTED = 12


@dataclass(frozen=True)
class FileScore:
    """A file's metrics over all gold instances. An instance without a row is a miss."""

    gold: Gold
    matching: Matching
    metrics: dict[str, float]

    @property
    def is_gold_itself(self) -> bool:
        """Whether the rows repeat the answers, vote for vote."""
        pairs = zip(self.matching.predictions, self.gold.references, strict=True)
        rows = [(words, answers) for words, answers in pairs if words]
        return all(sorted(words) == sorted(answers) for words, answers in rows) and any(
            len(set(words)) < len(words) or len(rows) > MAX_CANDIDATES for words, _ in rows
        )

    @cached_property
    def case_misses(self) -> int:
        """How many of the scored candidates would be hits in another letter case."""
        count = 0
        for words, example in zip(self.matching.predictions, self.gold.examples, strict=True):
            if (text := "".join((*words, *example.answers))) != text.lower():
                answers = ranked_words(example.answers, example.target)
                folded = {answer.casefold() for answer in answers}
                scored = scored_words(words, example.target)
                count += sum(w not in answers and w.casefold() in folded for w in scored)
        return count

    def summary(self) -> dict[str, object]:
        """What `lexboard score --json` prints."""
        return {
            "instances": len(self.gold.examples),
            "metrics": self.metrics,
            "missing": len(self.matching.missing),
            "unknown": len(self.matching.unknown),
            "repeated": len(self.matching.repeated),
            "case_misses": self.case_misses,
        }

    def notes(self) -> Iterator[str]:
        """What the file's author should know."""
        matching = self.matching
        if self.gold.note:
            yield self.gold.note
        if matching.missing:
            lines = _listed([str(example.line) for example in matching.missing])
            yield f"Missing rows, which count as misses: {len(matching.missing)} (gold {lines})."
        if matching.unknown:
            lines = _listed([str(row.line) for row in matching.unknown])
            yield f"Unknown rows, which are left out: {len(matching.unknown)} ({lines})."
        if matching.repeated:
            lines = _listed([f"{row.line} and {last.line}" for row, last in matching.repeated])
            yield f"Repeated rows, of which the last counts: {len(matching.repeated)} ({lines})."
        if empty := matching.predictions.count([]) - len(matching.missing):
            yield f"Rows without candidates, which count as misses: {empty}."
        if misses := self.case_misses:
            yield f"Candidates that miss only by letter case: {misses}. Matching is case-sensitive."
        if self.is_gold_itself:
            yield "This is the gold file itself, not a system's predictions."


def _listed(lines: Sequence[str]) -> str:
    more = f" and {len(lines) - _MAX_LISTED} more" if len(lines) > _MAX_LISTED else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(lines[:_MAX_LISTED])}{more}"


def score_file(path: Path | str, gold: Gold | None = None) -> FileScore:
    """Score a prediction file, by default against TSAR-2022's English test set."""
    gold = gold or load_gold()
    if not gold.has_answers:
        raise InputError(f"{gold.dataset} has no answers to score against.")
    rows = read_rows(Path(path).expanduser())
    matching = match_rows(rows, gold.examples)
    if len(matching.unknown) > len(rows) / 2 and not (gold.is_own or gold.sampled_from):
        _refuse_if_for_another_set(path, rows, gold)
    if len(matching.unknown) == len(rows):
        first = rows[0]
        raise InputError(
            f"No row of {path} is an instance of {gold.name}. Line {first.line} was read as the "
            f"sentence '{first.sentence[:60]}' with the target '{first.target[:30]}'."
        )
    return FileScore(gold, matching, gold.score(matching.predictions))


def _refuse_if_for_another_set(path: Path | str, rows: Sequence[Row], gold: Gold) -> None:
    for dataset, benchmark in DATASETS.items():
        for (lang, split), file in benchmark.files.items():
            with suppress(UnavailableError):
                # Only the named dataset's other parts are worth a download.
                if dataset == gold.dataset or isinstance(file, Path) or file.find():
                    other = load_gold(dataset, lang, split)
                    if len(match_rows(rows, other.examples).unknown) < len(rows) / 2:
                        raise InputError(
                            f"{path} is for {other.name}, not {gold.name}. "
                            f"Pass --dataset {dataset} --lang {lang} --split {split}."
                        )
