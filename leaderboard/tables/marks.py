"""The signs that stand beside a name or a score, and what a caption says of each."""

from collections.abc import Iterable

from lexboard.benchmark.results.record import Record
from lexboard.leaderboard.tables.cells import Cell

BETTER, WORSE, UNTESTED = "↑", "↓", "¶"
_MEANINGS = {
    "†": "Made after the gold was public.",
    "‡": "Trained on some of these sentences, so neither ranked nor tested.",
    "§": "Submitted after the deadline.",
    "‖": "Ran with a part left out.",
    UNTESTED: "Only its scores were published, so it has no interval or test.",
}


def marks_of(record: Record) -> str:
    """What a reader must know before setting this run's score beside another's."""
    marks = {
        "†": record.is_after_gold,
        "‡": record.seen_instances,
        "§": record.kind == "late",
        "‖": record.left_out,
    }
    return "".join(mark for mark, applies in marks.items() if applies)


def legend(texts: Iterable[str]) -> list[str]:
    """The meaning of each mark that these cells have."""
    used = {mark for text in texts if isinstance(text, Cell) for mark in text.marks}
    return [f"{mark} {meaning}" for mark, meaning in _MEANINGS.items() if mark in used]
