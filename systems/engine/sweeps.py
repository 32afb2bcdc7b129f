"""From the values that a user asks for to each system's combinations of settings."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import get_type_hints

from lexboard.systems.contract import Submission
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.errors import InputError, unknown
from lexboard.systems.models.choice import Model
from lexboard.systems.settings import (
    COLLECTIONS,
    Settings,
    allowed_types,
    convert,
    defaults,
)

MAX_SWEEP = 1000


def assign(system: type[Submission], requested: Mapping[str, object]) -> Settings:
    """One system's changed settings, where there is no room for a sweep."""
    first, *others = sweep([system], requested)[system]
    if others:
        raise InputError("Only `lexboard run` takes several values for a setting.")
    return first


def sweep(
    systems: Sequence[type[Submission]], requested: Mapping[str, object]
) -> dict[type[Submission], list[Settings]]:
    """For each system, every combination of the values requested for its settings, converted.

    The key `SYSTEM.NAME` reaches one system only, and wins over a plain `NAME`.
    """
    choices: dict[type[Submission], dict[str, list[object]]] = {system: {} for system in systems}
    for key in sorted(requested, key=lambda key: "." in key):
        owner, _, name = key.rpartition(".")
        addressed = [system for system in systems if owner in ("", system.name)]
        if not addressed:
            raise unknown("system of this run", owner, (system.name for system in systems))
        takers = [system for system in addressed if name in defaults(system)]
        if not takers:
            raise unknown("setting", name, (n for system in addressed for n in defaults(system)))
        for system in takers:
            choices[system][name] = _values(system, name, requested[key])
    for system, own in choices.items():
        _limit(math.prod(map(len, own.values())), system)
    return {
        system: [dict(zip(own, values, strict=True)) for values in product(*own.values())]
        for system, own in choices.items()
    }


def _limit(runs: int, system: type[Submission]) -> None:
    if runs > MAX_SWEEP:
        raise InputError(f"That is {runs:,} runs of {system.name}, and the limit is {MAX_SWEEP:,}.")


def _values(system: type[Submission], name: str, value: object) -> list[object]:
    """The distinct values that a request stands for."""
    hint = get_type_hints(system, include_extras=True)[name]
    parts = _split(value, allowed_types(hint))
    if not parts:
        raise InputError(f"{system.name} needs a value for {name}.")
    _limit(len(parts), system)
    converted = (convert(system, name, hint, part) for part in parts)
    return list({digest(repr(each), each): each for each in converted}.values())


def _split(value: object, kinds: set[object]) -> list[object]:
    """Commas part the values, unless one value may hold commas. Then it takes a JSON list."""
    is_collection = not kinds.isdisjoint(COLLECTIONS)
    is_text = str in kinds and Model not in kinds
    if isinstance(value, str):
        with suppress(ValueError):
            if isinstance(listed := json.loads(value), list):
                is_texts = len(listed) > 1 and all(isinstance(part, str) for part in listed)
                if is_texts or not (is_text or is_collection):
                    return listed
        is_file = not kinds.isdisjoint((Path, Model)) and os.path.exists(value)  # noqa: PTH110
        if is_collection or is_text or is_file or "," not in value:
            return [value]
        return [part.strip() for part in value.split(",") if part.strip()]
    if not isinstance(value, list | tuple | range):
        return [value]
    return [value] if is_collection else list(value)
