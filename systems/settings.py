"""A system's typed settings: finding them, and changing them from text."""

import inspect
import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin, get_type_hints

from annotated_types import Ge, Le, Lt

from lexboard.systems.contract import Submission
from lexboard.systems.errors import InputError, unknown
from lexboard.systems.models.choice import Model

HIDDEN = "(hidden)"
MAX_SWEEP = 1000
_COLLECTIONS = (tuple, list, set, frozenset)

Settings = dict[str, Any]
Count = Annotated[int, Ge(1)]
Distance = Annotated[int, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Weight = Annotated[float, Ge(0), Lt(math.inf)]


def defaults(system: type[Submission]) -> Settings:
    """A system's settings, with the values that its class gives them."""
    return {
        name: getattr(system, name)
        for base in reversed(system.__mro__)
        for name, hint in inspect.get_annotations(base).items()
        if name not in Submission.__annotations__
        and not name.startswith("_")
        and hasattr(system, name)
        and not _is_class_variable(hint)
    }


def _is_class_variable(hint: object) -> bool:
    if isinstance(hint, str):
        return re.match(r"(\w+\.)?ClassVar\b", hint) is not None
    return hint is ClassVar or get_origin(hint) is ClassVar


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
    parts = _split(value, _kinds(hint))
    if not parts:
        raise InputError(f"{system.name} needs a value for {name}.")
    _limit(len(parts), system)
    converted = (_convert(system, name, hint, part) for part in parts)
    return list({repr(each): each for each in converted}.values())


def _split(value: object, kinds: set[object]) -> list[object]:
    """Commas part the values, unless one value may hold commas. Then it takes a JSON list."""
    is_collection = not kinds.isdisjoint(_COLLECTIONS)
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


def _kinds(hint: object) -> set[object]:
    """The plain types that a hint allows."""
    origin = get_origin(hint)
    if origin is Annotated:
        return _kinds(get_args(hint)[0])
    if origin in (Union, UnionType):
        return set().union(*map(_kinds, get_args(hint)))
    kind = origin or hint
    return {list if kind in (Sequence, dict, Mapping) else str if kind in (Any, object) else kind}


def _convert(system: type[Submission], name: str, hint: Any, value: object) -> object:
    from pydantic import TypeAdapter, ValidationError

    if hint is Model:
        return value if isinstance(value, Model) else Model.named(str(value))
    if get_origin(hint) in _COLLECTIONS and isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    elif isinstance(value, str) and value.lower() == "none" and NoneType in _kinds(hint):
        value = None
    try:
        converted = TypeAdapter(hint).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise InputError(f"{system.name} cannot take {name}={value}: {reason}.") from error
    if isinstance(converted, Path):
        converted = converted.expanduser().absolute()
        if not converted.exists():
            raise InputError(f"{system.name} cannot take {name}={value}: there is no such file.")
    return converted


def shown(name: str, value: object) -> str:
    """A setting's value as it may be published: with no secret, and no folder of a path."""
    if re.search(r"(^|_)(key|apikey|token|secret|password|endpoint)$", name, re.IGNORECASE):
        return HIDDEN if value else ""
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, tuple | list):
        return ",".join(shown(name, part) for part in value)
    if isinstance(value, Path) or (isinstance(value, str) and Path(value).is_absolute()):
        return Path(value).name
    return re.sub(r"(?<=://)[^/@]+@", "", str(value))
