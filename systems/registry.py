"""The systems that Lexboard knows: built in, installed, or loaded from a plug-in file."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from lexboard.systems.contract import Submission
from lexboard.systems.errors import InputError, unknown

ENTRY_POINT_GROUP = "lexboard.systems"
_BUILT_IN = ("polyu", "teampn", "lsbert", "tuner", "floor", "fusion", "llm")
_PLUGIN_PREFIX = "lexboard_plugin_"

System = TypeVar("System", bound=type[Submission])
_registered: dict[str, type[Submission]] = {}


def register(name: str) -> Callable[[System], System]:
    """A class decorator that makes a submission available under a name."""
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w+.-]{0,79}", name)):
        raise InputError(
            f'@register needs a name of up to 80 letters, digits and "_+.-", not {name!r}.'
        )

    def add(system: System) -> System:
        if not issubclass(system, Submission):
            raise InputError(f"The system '{name}' must be a subclass of Submission.")
        for member in ("languages", "trained_on"):
            if isinstance(value := getattr(system, member), str):
                raise InputError(f"In '{name}', {member} must be a tuple, such as ({value!r},).")
        if _origin(holder := _registered.get(name, system)) != _origin(system):
            raise InputError(
                f"Two systems are named '{name}': {_origin(holder)} and {_origin(system)}. "
                "Rename one."
            )
        system.name = name
        _registered[name] = system
        return system

    return add


def _origin(system: type[Submission]) -> str:
    return f"{system.__module__.removeprefix(_PLUGIN_PREFIX)}.{system.__qualname__}"


def list_systems(plugins: Iterable[Path | str] = ()) -> dict[str, type[Submission]]:
    """Every registered system by name, after loading these plug-in files."""
    for module in _BUILT_IN:
        import_module(f"lexboard.systems.{module}")
    for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry_point.load()
        except Exception as error:
            raise _broken(entry_point.value, error) from error
    for plugin in plugins:
        _load_file(Path(plugin))
    return dict(_registered)


def find_systems(
    names: Sequence[str], plugins: Iterable[Path | str] = ()
) -> list[type[Submission]]:
    """The systems with these names, or with no names those that run by default."""
    systems = list_systems(plugins)
    wanted = [names] if isinstance(names, str) else names
    wanted = wanted or [name for name, system in systems.items() if system.runs_by_default]
    for name in wanted:
        if name not in systems:
            raise unknown("system", name, systems)
    return [systems[name] for name in dict.fromkeys(wanted)]


def plugin_file(system: type[Submission]) -> Path | None:
    """The plug-in file that a system came from, if it did."""
    if not system.__module__.startswith(_PLUGIN_PREFIX):
        return None
    return Path(str(sys.modules[system.__module__].__file__))


def _load_file(path: Path) -> None:
    """Run a file as a module that can import its neighbours.

    The source is compiled afresh: Python's bytecode cache misses an edit that keeps the file's
    size and is made within a second, and the signature would then name code that did not run.
    """
    file = path.expanduser().resolve()
    if file.suffix != ".py" or not file.is_file():
        raise InputError(f"The plug-in {path} is not a Python file that exists.")
    module = ModuleType(_PLUGIN_PREFIX + re.sub(r"\W", "_", file.stem))
    module.__file__ = str(file)
    while getattr(sys.modules.get(module.__name__), "__file__", str(file)) != str(file):
        module.__name__ += "_"
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise _broken(str(path), error) from error


def _broken(plugin: str, error: Exception) -> InputError:
    reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return InputError(f"The plug-in {plugin} does not load. {reason}")
