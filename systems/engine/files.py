"""Reading users' text files, and writing files so that no reader ever sees half of one."""

import filecmp
import os
import sys
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from lexboard.systems.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
STANDARD_INPUT = Path("standard input")


def read_text(path: Path) -> str:
    """A user's text file, or `STANDARD_INPUT`, with Unix line ends and composed accents."""
    from ftfy import guess_bytes

    try:
        with nullcontext(sys.stdin.buffer) if path is STANDARD_INPUT else path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    try:
        text = guess_bytes(content)[0].removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is damaged: {error}.") from error
    if "\0" in text:
        raise InputError(
            f"{path} is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order mark. "
            "Save it as text (TSV or CSV, for a table) in UTF-8."
        )
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def _scratch_for(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{uuid.uuid4().hex}.part")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once it has been written."""
    scratch = _scratch_for(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def remove_scratch(folder: Path) -> None:
    """Delete what killed writers left in a folder that nothing is writing to now."""
    for scratch in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        scratch.unlink(missing_ok=True)


def write_files(files: Iterable[tuple[Path, Iterable[str]]]) -> None:
    """Write UTF-8 files from their pieces. None takes its place, in order, until all are whole."""
    with ExitStack() as cleaning:
        ready = []
        for path, pieces in files:
            scratch = _scratch_for(path)
            cleaning.callback(scratch.unlink, missing_ok=True)
            with scratch.open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
                file.flush()
                if not (path.is_file() and filecmp.cmp(scratch, path, shallow=False)):
                    os.fsync(file.fileno())
                    ready.append((scratch, path))
        for scratch, path in ready:
            scratch.replace(path)


def write_text(path: Path, text: str) -> None:
    """Write a whole UTF-8 file, or leave the old one."""
    write_files([(path, [text])])
