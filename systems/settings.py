"""A system's typed settings: finding them, and changing them from text."""

import inspect
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin

from annotated_types import Ge, Le, Lt

from lexboard.systems.contract import Submission
from lexboard.systems.errors import InputError
from lexboard.systems.models.choice import Model

COLLECTIONS = (tuple, list, set, frozenset)

Settings = dict[str, Any]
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


def allowed_types(hint: object) -> set[object]:
    """The plain types that a hint allows."""
    origin = get_origin(hint)
    if origin is Annotated:
        return allowed_types(get_args(hint)[0])
    if origin in (Union, UnionType):
        return set().union(*map(allowed_types, get_args(hint)))
    kind = origin or hint
    return {list if kind in (Sequence, dict, Mapping) else str if kind in (Any, object) else kind}


def convert(system: type[Submission], name: str, hint: Any, value: object) -> object:
    """One value for a setting, checked against its type."""
    from pydantic import TypeAdapter, ValidationError

    if hint is Model:
        return value if isinstance(value, Model) else Model.named(str(value))
    if get_origin(hint) in COLLECTIONS and isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    elif isinstance(value, str) and value.lower() == "none" and NoneType in allowed_types(hint):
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


def is_default(value: object, default: object, lang: str, multilingual: bool) -> bool:
    """Whether a setting's value is the one that it would have had anyway."""
    if isinstance(value, Model) and isinstance(default, Model):
        usual = default.choose(lang, multilingual)
        return value.name == usual.name and (
            value.revision == usual.revision
            or value.resolve(lang, multilingual) == default.resolve(lang, multilingual)
        )
    if isinstance(value, Path) and isinstance(default, Path | str):
        return value.resolve() == Path(default).expanduser().resolve()
    if isinstance(value, tuple | list) and isinstance(default, tuple | list):
        return list(value) == list(default)
    return (value == default) is True
