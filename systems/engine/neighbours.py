"""The modules beside a plug-in, in a process that may meet several plug-ins and versions.

Python knows a module by its name alone, and two plug-ins may each have a `utils.py`.
"""

import inspect
import os
import site
import sys
import time
from dataclasses import dataclass, field
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType

#: File times lag the clock by a tick.
_TICK_NANOSECONDS = 20_000_000
_STARTED = time.time_ns()


@dataclass
class _Folder:
    path: Path
    refreshed_at: int = _STARTED
    #: Its modules whose names another folder is using now.
    set_aside: dict[str, ModuleType] = field(default_factory=dict)

    def own_files(self, imported: dict[str, str]) -> dict[str, Path]:
        prefix = str(self.path).rstrip(os.sep) + os.sep
        return {
            name: Path(file)
            for name, file in imported.items()
            if file.startswith(prefix + _package(name))
        }

    def give_way_to(self, other: Path, imported: dict[str, str]) -> None:
        packages = set(map(_package, self.own_files(imported)))
        shared = {name for name in packages if PathFinder.find_spec(name, [str(other)])}
        self.set_aside |= _unload(shared)


#: The folder in use comes last.
_folders: dict[Path, _Folder] = {}


def enter(path: Path) -> None:
    """Have imports find this folder's modules after installed ones, and before other plug-ins'."""
    if path == next(reversed(_folders), None):
        return
    folder = _folders.pop(path, _Folder(path))
    imported = _imported_files() if _folders else {}
    for other in _folders.values():
        other.give_way_to(path, imported)
    sys.modules.update(folder.set_aside)
    folder.set_aside = {}
    installed = site.getsitepackages()
    ends = [at + 1 for at, entry in enumerate(sys.path) if entry in installed]
    rivals = [at for at, entry in enumerate(sys.path) if Path(entry).resolve() in _folders]
    place = min([max(ends, default=len(sys.path)), *rivals])
    if str(path) not in sys.path[:place]:
        sys.path[place:] = dict.fromkeys([str(path), *sys.path[place:]])
    _folders[path] = folder


def refresh(path: Path) -> None:
    """Enter a folder, and have its modules imported anew if one has changed since last time."""
    invalidate_caches()
    enter(path)
    folder = _folders[path]
    before, folder.refreshed_at = folder.refreshed_at - _TICK_NANOSECONDS, time.time_ns()
    files = folder.own_files(_imported_files())
    if any(not file.exists() or file.stat().st_mtime_ns > before for file in files.values()):
        _unload(set(map(_package, files)))
        for file in files.values():
            Path(cache_from_source(str(file))).unlink(missing_ok=True)


def current_at(module: str, file: Path) -> int:
    """A time, in nanoseconds, at which a module was as its file was or had yet to be imported."""
    owners = (folder for folder in _folders.values() if folder.own_files({module: str(file)}))
    return max((folder.refreshed_at for folder in owners), default=_STARTED)


def _imported_files() -> dict[str, str]:
    return {
        name: str(file)
        for name, module in sys.modules.copy().items()
        if (file := inspect.getattr_static(module, "__file__", None))
        and _package(name) != "lexboard"
    }


def _package(module: str) -> str:
    return module.partition(".")[0]


def _unload(packages: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in [*sys.modules] if _package(name) in packages}
