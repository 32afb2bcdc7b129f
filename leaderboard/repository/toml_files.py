"""TOML files as typed objects."""

import tomllib
from pathlib import Path
from typing import TypeVar

from lexboard.benchmark.results.validation import from_json
from lexboard.systems import InputError
from lexboard.systems.engine.files import read_text

#: As a dataclass's `__pydantic_config__`, this makes a misspelt key an error.
KNOWN_KEYS_ONLY = {"extra": "forbid"}

Read = TypeVar("Read")


def read_toml(path: Path, kind: type[Read]) -> Read:
    from pydantic import ValidationError

    try:
        return from_json(kind, tomllib.loads(read_text(path)))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if not isinstance(part, int))
        is_unknown = first["type"] == "unexpected_keyword_argument"
        reason = "There is no such key" if is_unknown else first["msg"]
        raise InputError(f"Cannot read '{key}' in {path}. {reason}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
