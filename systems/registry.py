"""The systems that Lexboard knows: built in, installed, or loaded from a plug-in file."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path
from typing import Self, TypeVar

from lexboard.systems import builtin
from lexboard.systems.adapters import as_system
from lexboard.systems.contract import Submission
from lexboard.systems.engine.files import replacing
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.plugins import PLUGIN_PREFIX, broken, load_plugin, plugin_file
from lexboard.systems.engine.resources import cache_folder
from lexboard.systems.engine.sources import Sources
from lexboard.systems.errors import InputError, unknown

ENTRY_POINT_GROUP = "lexboard.systems"

System = TypeVar("System", bound=Callable[..., object])
_registered: dict[str, type[Submission]] = {}


def register(name: str) -> Callable[[System], System]:
    """A decorator that makes a `Submission` class or a function available under a name."""
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w+.-]{0,79}", name)):
        raise InputError(
            f'@register needs a name of up to 80 letters, digits and "_+.-", not {name!r}.'
        )

    def add(source: System) -> System:
        if isinstance(source, type) and issubclass(source, Submission):
            source.name = name
        system = as_system(source, name)
        if origin(holder := _registered.get(name, system)) != origin(system):
            raise InputError(
                f"Two systems are named '{name}': {origin(holder)} and {origin(system)}. "
                "Rename one."
            )
        _registered[name] = system
        return source

    return add


def origin(system: type) -> str:
    """Where a system is defined. It is the same when a plug-in or a notebook's cell runs again."""
    return f"{system.__module__.removeprefix(PLUGIN_PREFIX)}.{system.__qualname__}"


def is_registered(system: type[Submission]) -> bool:
    return _registered.get(system.name) is system


def find_system(source: object) -> type[Submission]:
    """A registered name, a function or a class, as a system."""
    return find_systems([source])[0] if isinstance(source, str) else as_system(source)


def list_systems(plugins: Iterable[Path | str] = ()) -> dict[str, type[Submission]]:
    """Every registered system by name, after loading these plug-in files."""
    for module in builtin.MODULES:
        import_module(f"lexboard.systems.builtin.{module}")
    for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry_point.load()
        except (Exception, SystemExit) as error:
            raise broken(entry_point.value, error) from error
    for plugin in plugins:
        load_plugin(Path(plugin))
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
            error = unknown("system", name, systems)
            raise InputError(f"{error} A system of your own needs --plugin FILE.")
    return [systems[name] for name in dict.fromkeys(wanted)]


@dataclass(frozen=True)
class Source:
    """Where another process finds a system."""

    name: str
    module: str
    plugin: Path | None
    #: The plug-in and the neighbours that it imports, for a machine that does not have them.
    files: dict[Path, bytes]

    @classmethod
    def of(cls, system: type[Submission]) -> Self:
        if not (plugin := plugin_file(system)):
            return cls(system.name, system.__module__, None, {})
        beside = (file for file in Sources().of(system).files if file.is_relative_to(plugin.parent))
        return cls(system.name, system.__module__, plugin, {f: f.read_bytes() for f in beside})

    def load(self) -> type[Submission]:
        if not self.plugin:
            import_module(self.module)
            return list_systems()[self.name]
        # A worker outlives a command, and the next one may give the same names to other systems.
        for name in [name for name, system in _registered.items() if plugin_file(system)]:
            del _registered[name]
        folder = self.plugin.parent
        if not self.plugin.exists():
            folder = cache_folder() / "plugins" / digest(list(self.files.values()))
            for file, content in self.files.items():
                with replacing(folder / file.relative_to(self.plugin.parent)) as scratch:
                    scratch.write_bytes(content)
        return list_systems([folder / self.plugin.name])[self.name]
