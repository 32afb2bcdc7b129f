"""Scoring a prediction file, and saying what was odd about it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path

from lexboard.benchmark.datasets import DATASETS, Gold, Source, load_gold
from lexboard.benchmark.datasets.candidate_lists import candidate_lists
from lexboard.benchmark.datasets.examples import listed_lines
from lexboard.benchmark.datasets.matching import Matching, match_rows
from lexboard.benchmark.datasets.reading import Row, read_rows, source_name
from lexboard.benchmark.datasets.reading.plausibility import constant_word_note
from lexboard.benchmark.metrics import (
    MAX_CANDIDATES,
    OFFICIAL,
    Words,
    floored,
    ranked_words,
    scored_words,
)
from lexboard.systems import InputError, Resource, UnavailableError

#: Below this share of instances with any hit, a misread file is likelier than a weak system.
_NEXT_TO_NOTHING = 0.02


@dataclass(frozen=True)
class FileScore:
    """A file's metrics over all gold instances. An instance without a row is a miss."""

    gold: Gold
    matching: Matching = field(repr=False)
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
            "match": self.gold.match,
            "metrics": self.metrics,
            "missing": len(self.matching.missing),
            "unknown": len(self.matching.unknown),
            "repeated": len(self.matching.repeated),
            "case_misses": self.case_misses,
        }

    def notes(self, may_quote_gold: bool = True) -> Iterator[str]:
        """What the file's author should know. Notes that depend on the answers can be left out."""
        if self.gold.note and may_quote_gold:
            yield self.gold.note
        yield from matching_notes(self.matching)
        if may_quote_gold:
            yield from self._notes_on_hits()

    def _notes_on_hits(self) -> Iterator[str]:
        if doubt := misread_warning(self.gold, self.matching.predictions, self.metrics):
            yield doubt
        if self.gold.match == "exact" and (misses := self.case_misses):
            yield f"Candidates that miss only by letter case: {misses}. Matching is case-sensitive."
        if self.is_gold_itself:
            yield "This is the gold file itself, not a system's predictions."

    def _repr_html_(self) -> str:
        title = ", ".join(filter(None, (self.gold.name, self.gold.match_label)))
        names = self.gold.usable(OFFICIAL)
        header = "".join(f"<th>{name}</th>" for name in names)
        cells = "".join(f"<td>{floored(self.metrics[name])}</td>" for name in names)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes())
        return f"<table><caption>{escape(title)}</caption><tr>{header}<tr>{cells}</table>{notes}"


def matching_notes(matching: Matching) -> Iterator[str]:
    """The rows that did not pair off with the instances. These notes say nothing of answers."""
    if matching.missing:
        lines = listed_lines([str(example.line) for example in matching.missing])
        yield f"Missing rows, which count as misses: {len(matching.missing)} (gold {lines})."
    if matching.unknown:
        lines = listed_lines([str(row.line) for row in matching.unknown])
        yield f"Unknown rows, which are left out: {len(matching.unknown)} ({lines})."
        if len(matching.unknown) > len(matching.predictions) - len(matching.missing):
            yield _as_read(matching.unknown[0])
    if matching.repeated:
        lines = listed_lines([f"{row.line} and {last.line}" for row, last in matching.repeated])
        yield f"Repeated rows, of which the last counts: {len(matching.repeated)} ({lines})."
    if empty := matching.predictions.count([]) - len(matching.missing):
        yield f"Rows without candidates, which count as misses: {empty}."
    if constant := constant_word_note(matching.predictions):
        yield constant


def misread_warning(gold: Gold, predictions: Sequence[Words], metrics: dict[str, float]) -> str:
    """If next to no candidate is an answer, says so, and shows a row as it was read."""
    given = [(e, words) for e, words in zip(gold.examples, predictions, strict=True) if words]
    if not metrics or metrics["Potential@10"] * len(predictions) >= _NEXT_TO_NOTHING * len(given):
        return ""
    example, words = given[0]
    return (
        f"Next to no candidate is an answer. For '{example.target}' (gold line {example.line}), "
        f"the candidates were read as {list(words[:5])} and the answers as "
        f"{list(dict.fromkeys(example.answers))[:5]}."
    )


def _as_read(row: Row) -> str:
    return (
        f"Line {row.line} was read as the sentence '{row.sentence[:60]}' with the target "
        f"'{row.target[:30]}' and the candidates {row.words[:3]}."
    )


def score_file(source: Source, gold: Gold | None = None, columns: str | None = None) -> FileScore:
    """Score predictions, by default against TSAR-2022's English test set.

    They are a file, a table with the same columns, or one list of candidates per instance.
    """
    gold = gold or load_gold()
    if not isinstance(gold, Gold):
        raise InputError(f"The gold must come from load_gold(), not be a {type(gold).__name__}.")
    if not gold.has_answers:
        raise InputError(f"{gold.dataset} has no answers to score against. {gold.note}".strip())
    matching = match_predictions(source, gold, columns)
    return FileScore(gold, matching, gold.score(matching.predictions))


def match_predictions(source: Source, gold: Gold, columns: str | None = None) -> Matching:
    """Each instance's candidates. Predictions for other instances altogether are refused."""
    if (lists := candidate_lists(source, gold)) is not None:
        return Matching(lists, [], [], [])
    rows = read_rows(source, columns, "candidates")
    rows = [row for row in rows if row.lang in ("", gold.lang)] or rows
    matching = match_rows(rows, gold.examples)
    if len(matching.unknown) > len(rows) / 2 and not (gold.is_own or gold.sampled_from):
        _refuse_if_for_another_set(source_name(source), rows, gold)
    if len(matching.unknown) == len(rows):
        raise InputError(
            f"No row of {source_name(source)} is an instance of {gold.name}. {_as_read(rows[0])}"
        )
    return matching


def _refuse_if_for_another_set(source: str, rows: Sequence[Row], gold: Gold) -> None:
    for dataset, spec in DATASETS.items():
        for (lang, split), file in spec.files.items():
            with suppress(UnavailableError):
                # Only the named dataset's other parts are worth a download.
                is_here = isinstance(file, Path) or (isinstance(file, Resource) and file.find())
                if dataset == gold.dataset or is_here:
                    other = load_gold(dataset, lang, split)
                    if len(match_rows(rows, other.examples).unknown) < len(rows) / 2:
                        raise InputError(
                            f"{source} is for {other.name}, not {gold.name}. "
                            f"Pass --dataset {dataset} --lang {lang} --split {split}."
                        )
