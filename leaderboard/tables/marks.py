"""The signs that stand beside a name or a score, and what a caption says of each."""

from collections.abc import Iterable

from lexboard.benchmark.results.record import Record
from lexboard.leaderboard.tables.cells import Cell

BETTER, WORSE, UNTESTED = "↑", "↓", "¶"
_MEANINGS = {
    "†": "Made after the gold was public.",
    "‡": "Trained on some of these sentences, so neither ranked nor tested.",
    "§": "Submitted after the deadline.",
    UNTESTED: "Only its scores were published, so it has no interval or test.",
}


def marks_of(record: Record) -> str:
    """What a reader must know before setting this run's score beside another's."""
    is_late = record.kind == "late"
    return "†" * record.is_after_gold + "‡" * bool(record.seen_instances) + "§" * is_late


def legend(texts: Iterable[str]) -> list[str]:
    """The meaning of each mark that these cells have."""
    used = {mark for text in texts if isinstance(text, Cell) for mark in text.marks}
    return [f"{mark} {meaning}" for mark, meaning in _MEANINGS.items() if mark in used]


def in_words(marks: str) -> str:
    """For a file that has no caption."""
    return " ".join(_MEANINGS[mark] for mark in marks)
