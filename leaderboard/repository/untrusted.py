"""Reading what participants send, and saying what is wrong with it."""

from dataclasses import dataclass
from pathlib import Path

from lexboard.benchmark.datasets.reading import Row, read_rows
from lexboard.systems import InputError

MAX_PREDICTION_BYTES = 32 * 2**20
MAX_LINES = 200_000
_MAX_MESSAGE = 3000


@dataclass(frozen=True)
class Problem:
    """Something that is wrong with a file."""

    file: str
    text: str
    #: Whether the file cannot be used at all. Otherwise only some of its rows are at fault.
    is_left_out: bool = False

    def __str__(self) -> str:
        text = f"{self.file}{' was left out' * self.is_left_out}: {self.text}"
        return printable(text[:_MAX_MESSAGE])


def printable(text: str) -> str:
    """One line, in which no character of a participant's can command a terminal or a log."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def require_plain_file(path: Path, max_bytes: int) -> None:
    """A link could lead to the gold, and a device or a pipe might never end."""
    if path.is_symlink():
        raise InputError("It is a symbolic link. Add the file itself.")
    if not path.is_file():
        raise InputError("It is not a plain file." if path.exists() else "There is no such file.")
    if path.stat().st_size > max_bytes:
        raise InputError(f"It is larger than the limit of {max_bytes // 2**10:,} kB.")


def read_predictions(path: Path, columns: str | None = None) -> list[Row]:
    require_plain_file(path, MAX_PREDICTION_BYTES)
    if max(map(path.read_bytes().count, (b"\n", b"\r"))) > MAX_LINES:
        raise InputError(f"It has more lines than the limit of {MAX_LINES:,}.")
    return read_rows(path, columns, "candidates")
