"""The systems that a run is asked for, each with the name of its row."""

from collections.abc import Mapping
from dataclasses import dataclass

from lexboard.benchmark.results.folder import StoredRun
from lexboard.benchmark.results.outcomes import Success
from lexboard.systems import InputError, Submission
from lexboard.systems.adapters import as_system, is_file, name_of
from lexboard.systems.composing import numbered
from lexboard.systems.registry import origin

Registry = Mapping[str, type[Submission]]
_LONGEST_NAME = 200


@dataclass(frozen=True, eq=False)
class Entrant:
    #: Its place among those that were asked for.
    position: int
    #: A system's class, or what stands for ready predictions.
    source: object
    #: Empty for a run that keeps the name that it has.
    name: str


def entrants(asked: object, registered: Registry) -> list[Entrant]:
    """From one system, a list, or a dict by name. With none, those that run by default."""
    if not is_named(asked):
        asked = [system for system in registered.values() if system.runs_by_default]
    if isinstance(asked, Mapping):
        named = [Entrant(at, source, _checked(n)) for at, (n, source) in enumerate(asked.items())]
    else:
        named = _named(list(asked) if isinstance(asked, list | tuple) else [asked], registered)
    return [_prepared(entrant, registered) for entrant in named]


def is_named(asked: object) -> bool:
    """Whether any system was asked for. A DataFrame has no truth value."""
    return bool(asked) if isinstance(asked, list | tuple | Mapping | None) else True


def _named(sources: list[object], registered: Registry) -> list[Entrant]:
    """A system that is asked for twice runs once. Different ones of one name are numbered."""
    first: dict[object, tuple[int, object]] = {}
    for at, each in enumerate(sources):
        source = registered.get(each, each) if isinstance(each, str) else each
        first.setdefault(source if isinstance(source, str) else id(source), (at, source))
    unnamed = {at: name_of(source) for at, source in first.values() if not _is_a_run(source)}
    names = dict(zip(unnamed, map(_checked, numbered(list(unnamed.values()))), strict=True))
    return [Entrant(at, source, names.get(at, "")) for at, source in first.values()]


def _is_a_run(source: object) -> bool:
    is_label = isinstance(source, str) and not is_file(source)
    return is_label or isinstance(source, StoredRun | Success)


def _checked(name: object) -> str:
    if isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME:
        return name.strip()
    raise InputError(f"A system's name is a line of up to {_LONGEST_NAME} characters: {name!r}.")


def _prepared(entrant: Entrant, registered: Registry) -> Entrant:
    source, name = entrant.source, entrant.name
    source = registered.get(source, source) if isinstance(source, str) else source
    if callable(source) or isinstance(source, Submission):
        source = as_system(source, name)
    holder = registered.get(name)
    if holder and not (isinstance(source, type) and origin(source) == origin(holder)):
        raise InputError(
            f"'{name}' names a registered system. Rename yours, or give it a name of its own, as "
            "in systems={'mine': ...}."
        )
    return Entrant(entrant.position, source, name)
