"""Stored JSON as typed objects."""

from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Stored = TypeVar("Stored")


def from_json(kind: type[Stored], value: object) -> Stored:
    """Raises `ValueError` if the value does not have the type's shape."""
    stored: Stored = _adapter(cast(type, kind)).validate_python(value)
    return stored


@cache
def _adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
