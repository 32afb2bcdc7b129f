"""Digests of values and files."""

import dataclasses
import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any


def digest(*values: object) -> str:
    """A digest of plain data and dataclasses, in which a path stands for its content."""
    text = json.dumps(values, default=_plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return content_digest(value)
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if dataclasses.is_dataclass(value):
        return _fields(value)
    # The `repr` of an array, or of pydantic's `SecretStr`, leaves content out.
    for method in ("tolist", "get_secret_value"):
        if hasattr(value, method):
            return getattr(value, method)()
    # An address says nothing of a function or an object, so such a value equals no other.
    return uuid.uuid4().hex if " at 0x" in repr(value) else repr(value)


def _fields(value: Any) -> dict[str, object]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def nested(value: object) -> Iterator[object]:
    """A value, and all that its collections and dataclasses hold."""
    yield value
    if dataclasses.is_dataclass(value):
        value = _fields(value)
    if isinstance(value, Mapping | tuple | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from nested(part)


def content_digest(path: Path) -> str:
    """A digest of a file, or of a folder's files at any depth, but for hidden ones."""
    if path.is_dir():
        return digest({file.relative_to(path).as_posix(): file for file in _visible_files(path)})
    return _file_digest(path.absolute(), stamp(path))


def stamp(path: Path) -> tuple[int, ...]:
    """What changes when a file is written or replaced. It is empty if there is no such file."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return ()


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = (name for name in folders if not name.startswith("."))
        yield from filter(Path.is_file, (Path(parent, f) for f in files if not f.startswith(".")))


@cache
def _file_digest(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
