"""Keeping a computed value in a file for as long as its inputs, and Lexboard, stay the same."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol, TypeVar

from lexboard.systems.engine.files import replacing

Value = TypeVar("Value")

_PACKAGES = ("lexboard.systems", "lexboard.benchmark", "lexboard.leaderboard")
_LIBRARIES = ("numpy", "simplemma", "wordfreq")


class Codec(Protocol):
    def dumps(self, value: Any, /) -> bytes: ...

    def loads(self, content: bytes, /) -> Any: ...


def remembered(
    file: Path, inputs: object, compute: Callable[[], Value], codec: Codec = pickle
) -> Value:
    """What `compute` gives for inputs with this `repr`. The file keeps only the latest value.

    Pickles are for the user's own cache folder alone, never for a folder that is passed around.
    """
    key = _digest(repr((_installation(), inputs)).encode())
    with suppress(OSError):
        checksum, _, content = file.read_bytes().partition(b"\n")
        if checksum == key + _digest(content):
            kept: Value = codec.loads(content)
            return kept
    value = compute()
    content = codec.dumps(value)
    with suppress(OSError), replacing(file) as scratch:
        scratch.write_bytes(key + _digest(content) + b"\n" + content)
    return value


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


@cache
def _installation() -> list[object]:
    """Changes with any file of Lexboard, and with the libraries that its figures come from."""
    origins = {
        name: Path(spec.origin)
        for name in (*_PACKAGES, *_LIBRARIES)
        if (spec := find_spec(name)) and spec.origin
    }
    files = {file for name in _PACKAGES for file in origins[name].parent.rglob("*.*")}
    stats = (file.stat() for file in sorted({*files, *origins.values()}) if file.suffix != ".pyc")
    return [sys.version, *((stat.st_size, stat.st_mtime_ns) for stat in stats)]
