"""Instances with people's answers, each located in its sentence once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lexboard.benchmark.datasets.reading import Row
from lexboard.systems import InputError, Instance
from lexboard.systems.instances import check_size, instance_id
from lexboard.systems.locating import Span, find_target

_MAX_LISTED = 12


@dataclass(frozen=True)
class Example:
    """An instance, and each answer once for every person who gave it."""

    sentence: str
    #: As the dataset spells it, which may be a lemma or in another letter case.
    target: str
    answers: tuple[str, ...]
    line: int = field(default=0, compare=False)
    lang: str = "en"
    #: Where the target stands in the sentence. None if it cannot be found.
    span: Span | None = None
    #: Whether an earlier occurrence of the target in this sentence is an instance too.
    is_later_occurrence: bool = False
    #: The row's other columns, by name.
    extras: Mapping[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def id(self) -> str:
        """Its name in stored results."""
        return instance_id(self.sentence, self.target, *self.distinction)

    @property
    def distinction(self) -> tuple[int, ...]:
        """What tells it from another instance with the same sentence and target."""
        return (self.span.start,) if self.span and self.is_later_occurrence else ()

    @property
    def instance(self) -> Instance:
        """What a system is given."""
        return Instance.at(self.sentence, self.target, self.span, self.lang)


def to_examples(rows: Sequence[Row], lang: str, source: str) -> tuple[tuple[Example, ...], str]:
    """The examples of rows that all have answers or all have none, and what was odd about them.

    Rows for one occurrence of a target pool their answers.
    """
    has_answers = any(row.words for row in rows)
    places: defaultdict[tuple[str, str, Span | None], list[Row]] = defaultdict(list)
    for row in rows:
        try:
            if not (row.sentence and row.target and (row.words or not has_answers)):
                raise InputError("a gold row needs a sentence, a target and at least one answer.")
            check_size(row.sentence, row.target)
        except InputError as error:
            raise InputError(f"{source}, line {row.line}: {error}") from error
        span = find_target(row.sentence, row.target, lang, row.hint)
        places[row.sentence, row.target, span].append(row)
    examples = [
        Example(
            sentence,
            target,
            tuple(word for row in own for word in row.words),
            own[0].line,
            lang,
            span,
            extras=own[0].extras,
        )
        for (sentence, target, span), own in places.items()
    ]
    return _with_later_marked(examples), "\n".join(_notes(places, source))


def _with_later_marked(examples: list[Example]) -> tuple[Example, ...]:
    first: dict[tuple[str, str], Example] = {}
    for example in sorted(examples, key=lambda example: example.span or (-1, -1)):
        first.setdefault((example.sentence, example.target), example)
    return tuple(
        e if first[e.sentence, e.target] is e else replace(e, is_later_occurrence=True)
        for e in examples
    )


def _notes(places: Mapping[tuple[str, str, Span | None], list[Row]], source: str) -> Iterator[str]:
    located = [(row, span) for (_, _, span), rows in places.items() for row in rows]
    oddities = {
        "Rows that repeat an instance, and whose answers are pooled with it": [
            row for rows in places.values() for row in rows[1:]
        ],
        "Rows whose target is not in the sentence, and which still count": [
            row for row, span in located if not span
        ],
        "Rows whose position is not the target's, so that the nearest occurrence is used": [
            row for row, span in located if span and row.hint and not span.overlaps(row.hint)
        ],
    }
    for what, rows in oddities.items():
        if rows:
            lines = listed_lines([str(line) for line in sorted(row.line for row in rows)])
            yield f"{what}: {len(rows)} ({source}, {lines})."


def listed_lines(lines: Sequence[str]) -> str:
    """Such as `lines 3, 8 and 20 more`."""
    more = f" and {len(lines) - _MAX_LISTED} more" if len(lines) > _MAX_LISTED else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(lines[:_MAX_LISTED])}{more}"
