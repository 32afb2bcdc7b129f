"""What of a setting's value may be published. Text is hidden unless it is known to be harmless."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from enum import Enum
from numbers import Number
from pathlib import Path
from typing import Annotated, Literal, TypeVar, get_args, get_origin, get_type_hints

from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.models.choice import Model

_Value = TypeVar("_Value")
_PUBLIC = "may be published"
#: `prompt: Public[str]` says that a setting's value may be published, whatever it is.
Public = Annotated[_Value, _PUBLIC]

HIDDEN = "hidden"
_NUMBER = r"-?\d{1,9}(\.\d+)?(e[-+]?\d+)?"
_MODEL = r"\w[\w.-]{0,60}(/\w[\w.-]{0,80})?(:[\w.-]{1,40})?(@[\w.-]{1,40})?"
_LONGEST_WORD, _LONGEST_TAG, _MOST_WORDS = 20, 4, 8
_NAMES_A_MODEL = r"model|encoder|tokenizer|backbone|checkpoint|(^|_)l?lm"
_NAMES_A_SECRET = r"(key|token|secret|password|endpoint)$"
#: A password may be a plain word, so under these names no text is shown.
_HINTS_AT_A_SECRET = (
    r"key(?!word)|token(?!i[sz]er)|secret|pass(w|phrase|code|$)|pwd|auth(?!ors?$)|cred|bearer|"
    r"cookie|endpoint|host|url|header|user|login|account|dir$|folder|path"
)


def hint_of(system: type, name: str) -> object:
    """A setting's type, if it can be found."""
    with suppress(NameError):
        return get_type_hints(system, include_extras=True).get(name)
    return None


def shown(name: str, value: object, hint: object = None) -> str:
    """A value as it may be published. Where some of it is hidden, a digest tells it from others."""
    text = _allowed(name.lower(), value, hint)
    return f"{HIDDEN}@{digest(value)[:8]}" if text is None else text


def is_hidden(text: str) -> bool:
    """Whether `shown` left a value out."""
    return re.fullmatch(rf"{HIDDEN}@[0-9a-f]{{8}}", text) is not None


def _allowed(name: str, value: object, hint: object) -> str | None:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, tuple | list | set | frozenset | Mapping):
        return _allowed_parts(name, value, hint)
    if value is None or isinstance(value, bool) or _is_declared(value, hint):
        return str(value)
    if re.search(_NAMES_A_SECRET, name):
        return "" if value == "" else None
    if isinstance(value, Model):
        return str(value) if value.is_local or re.fullmatch(_MODEL, str(value)) else None
    if isinstance(value, Path):
        return value.name
    if isinstance(value, Number) or (isinstance(value, str) and _is_harmless(name, value)):
        return str(value)
    return None


def _allowed_parts(name: str, value: Collection[object], hint: object) -> str | None:
    if not isinstance(value, Mapping):
        parts = [_allowed(name, part, hint) for part in value]
    elif _is_declared(None, hint) or all(
        isinstance(number, Number) and _allowed(str(key).lower(), number, None) and _is_word(key)
        for key, number in value.items()
    ):
        parts = [f"{key}:{part}" for key, part in value.items()]
    else:
        return None
    texts = [part for part in parts if part is not None]
    is_ordered = isinstance(value, tuple | list)
    return ",".join(texts if is_ordered else sorted(texts)) if texts == parts else None


def _is_declared(value: object, hint: object) -> bool:
    """Whether the setting's author has made it public, or has listed this value as a choice."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return value is not None and value in arguments
    if origin is Annotated and _PUBLIC in arguments:
        return True
    return any(_is_declared(value, argument) for argument in arguments)


def _is_harmless(name: str, text: str) -> bool:
    if not text:
        return True
    if re.search(_HINTS_AT_A_SECRET, name):
        return False
    if re.search(_NAMES_A_MODEL, name) and re.fullmatch(_MODEL, text):
        return "/" not in text or not Path(text).exists()
    words = text.split(" ")
    return len(words) <= _MOST_WORDS and all(map(_is_word, words))


def _is_word(text: object) -> bool:
    """A word as prose has it, a number, or a tag such as `v2` that is too short for a key."""
    word = str(text)
    if word.isalpha() and word[1:] == word[1:].lower():
        return len(word) <= _LONGEST_WORD
    return bool(re.fullmatch(rf"{_NUMBER}|\w{{1,{_LONGEST_TAG}}}", word))
