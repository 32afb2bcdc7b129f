"""A system's typed settings: finding them, and changing them from text."""

import inspect
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_origin, get_type_hints

from annotated_types import Ge, Le, Lt

from lexboard.systems.contract import Submission
from lexboard.systems.errors import InputError, unknown
from lexboard.systems.models.choice import Model

HIDDEN = "(hidden)"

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


def assign(
    systems: Sequence[type[Submission]], requested: Mapping[str, object]
) -> dict[type[Submission], Settings]:
    """Hand each requested value to the systems that have such a setting, checked and converted.

    The key `SYSTEM.NAME` reaches one system only, and wins over a plain `NAME`.
    """
    changes: dict[type[Submission], Settings] = {system: {} for system in systems}
    for key in sorted(requested, key=lambda key: "." in key):
        owner, _, name = key.rpartition(".")
        addressed = [system for system in systems if owner in ("", system.name)]
        if not addressed:
            raise unknown("system of this run", owner, (system.name for system in systems))
        takers = [system for system in addressed if name in defaults(system)]
        if not takers:
            raise unknown("setting", name, (n for system in addressed for n in defaults(system)))
        for system in takers:
            changes[system][name] = _convert(system, name, requested[key])
    return changes


def _convert(system: type[Submission], name: str, value: object) -> object:
    from pydantic import TypeAdapter, ValidationError

    hint = get_type_hints(system, include_extras=True)[name]
    if hint is Model:
        return value if isinstance(value, Model) else Model.named(str(value))
    if get_origin(hint) in (tuple, list, set, frozenset) and isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    elif isinstance(value, str) and value.lower() == "none" and _allows_none(hint):
        value = None
    try:
        converted = TypeAdapter(hint).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise InputError(f"{system.name} cannot take {name}={value}: {reason}.") from error
    if isinstance(converted, Path):
        converted = converted.expanduser()
        if not converted.exists():
            raise InputError(f"{system.name} cannot take {name}={value}: there is no such file.")
    return converted


def _allows_none(hint: object) -> bool:
    return type(None) in getattr(hint, "__args__", ())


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
