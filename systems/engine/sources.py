"""The code that a class runs: its modules, those that they import, and libraries' versions."""

import sys
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from lexboard.systems.engine import neighbours
from lexboard.systems.engine.fingerprints import content_digest, digest
from lexboard.systems.engine.plugins import SOURCE
from lexboard.systems.engine.syntax import Syntax, read_syntax

#: Lexboard's modules that run systems but decide no prediction. Settings stand for `choice`.
_PLUMBING = ("adapters", "contract", "engine", "errors", "models.choice", "registry", "settings")
_MODELS = "lexboard.systems.models"
_FOR_MODELS = (_MODELS, "torch", "transformers")


@dataclass(frozen=True)
class Code:
    #: If the code is not known, this equals no other.
    digest: str
    #: False for a notebook's code, or if a module's file has changed since it was imported.
    is_known: bool
    files: tuple[Path, ...]
    #: Whether it includes the code that runs models.
    has_models: bool


class Sources:
    """Reads each imported module once, so that editing its file during a command changes nothing.

    An installed library counts by its version, and any other module by its syntax.
    """

    def __init__(self, backend: str = "tuned") -> None:
        models = f"{_MODELS}.{'reference' if backend == 'minicons' else 'tuned'}"
        #: The modules that a system reaches through these members of `Runtime` and `Submission`.
        self._reached = {
            "masked": models,
            "causal": models,
            "encoder": f"{_MODELS}.encoder",
            "language": "lexboard.systems.languages",
        }
        self._imported: dict[Path, Syntax | None] = {}
        self._codes: dict[tuple[type, bool], tuple[int, Code]] = {}
        self._nonces: dict[type, str] = {}

    def of(self, cls: type, has_models: bool = True) -> Code:
        """It changes only if a module that had not been imported yet is edited."""
        modules, code = self._codes.get((cls, has_models), (0, None))
        if code is None or modules != len(sys.modules):
            code = self._read(cls, has_models)
            self._codes[cls, has_models] = len(sys.modules), code
        return code

    def _read(self, cls: type, has_models: bool) -> Code:
        defining = [base.__module__ for base in cls.__mro__ if _counts(base.__module__)]
        own_packages = {"lexboard", *map(_package, defining)}
        pending, seen = {"lexboard.systems.instances", *defining}, set()
        parts: set[str | None] = {None for name in defining if not _locate(name)[0]}
        files = []
        while pending:
            seen.add(name := pending.pop())
            package = _package(name)
            if package not in own_packages and (version := _installed_version(package)):
                parts.add(version)
            elif (file := _locate(name)[0]) and file.suffix != ".py":
                parts.add(content_digest(file))
            elif file:
                files.append(file)
                syntax = self._syntax(name, file)
                parts.add(syntax.digest if syntax else None)
                pending |= self._used(name, file, syntax, has_models) - seen if syntax else set()
        if None in parts:
            return Code(
                self._nonces.setdefault(cls, uuid.uuid4().hex), False, tuple(files), has_models
            )
        return Code(digest(cls.__qualname__, parts), True, tuple(files), has_models)

    def _used(self, name: str, file: Path, syntax: Syntax, has_models: bool) -> set[str]:
        package = name if file.name == "__init__.py" else name.rpartition(".")[0]
        used = {self._reached[member] for member in syntax.attributes & self._reached.keys()}
        for imported in syntax.imports:
            with suppress(ImportError):
                used.add(resolve_name(imported, package))
        if "lexboard.systems.language" in used:
            used.add(self._reached["language"])
        if not has_models and _package(name) == "lexboard":
            # A module of shared parts may hold some that need a model and some that do not.
            used = {module for module in used if not module.startswith(_FOR_MODELS)}
        return set(filter(_counts, used))

    def _syntax(self, name: str, file: Path) -> Syntax | None:
        """None if the file may not hold what runs."""
        if name not in sys.modules:
            return _parsed(file)
        if source := vars(sys.modules[name]).get(SOURCE):
            return read_syntax(source)
        if file not in self._imported:
            syntax = _parsed(file)
            is_stale = not syntax or _has_changed(file, neighbours.current_at(name, file))
            self._imported[file] = None if is_stale else syntax
        return self._imported[file]


@cache
def code_digest(cls: type) -> str:
    """The digest of a class's code, as it was when this was first asked."""
    return Sources().of(cls, has_models=False).digest


def _parsed(file: Path) -> Syntax | None:
    with suppress(OSError, SyntaxError, ValueError, RecursionError):
        return read_syntax(file.read_bytes())
    return None


def _has_changed(file: Path, since: int) -> bool:
    """A time in the future comes from another machine's clock, and not from an edit."""
    status = file.stat()
    return any(since < at <= time.time_ns() for at in (status.st_mtime_ns, status.st_ctime_ns))


def _package(module: str) -> str:
    return module.partition(".")[0]


def _counts(module: str) -> bool:
    if _package(module) != "lexboard":
        return _package(module) not in sys.stdlib_module_names
    inner = module.removeprefix("lexboard.systems.")
    is_plumbing = f"{inner}.".startswith(tuple(f"{name}." for name in _PLUMBING))
    return inner == "engine.files" or not (inner == module or is_plumbing)


def _locate(module: str) -> tuple[Path | None, list[str]]:
    """A module's file and a package's folders, found without importing anything."""
    parent, _, leaf = module.rpartition(".")
    if loaded := sys.modules.get(module):
        file, folders = vars(loaded).get("__file__"), vars(loaded).get("__path__")
    elif not parent:
        spec = find_spec(module)
        file = spec.origin if spec and spec.has_location else None
        folders = spec and spec.submodule_search_locations
    elif places := _locate(parent)[1]:
        spec = PathFinder.find_spec(leaf, places)
        file, folders = spec and spec.origin, [str(Path(place, leaf)) for place in places]
    else:
        return None, []
    return Path(file) if file and Path(file).is_file() else None, list(folders or ())


def _installed_version(package: str) -> str | None:
    """None for a package that is edited where it lies."""
    file, folders = _locate(package)
    places = [file] if file else list(map(Path, folders))
    if places and all({"site-packages", "dist-packages"} & set(place.parts) for place in places):
        return _version(package)
    return None


@cache
def _version(package: str) -> str | None:
    """The distribution often has the package's name, and listing all of them is slow."""
    names = []
    with suppress(metadata.PackageNotFoundError):
        if f"\n{package}/" in (metadata.distribution(package).read_text("RECORD") or ""):
            names = [package]
    names = sorted(set(names or _distributions().get(package, [])))
    versions = [metadata.version(name).partition("+")[0] for name in names]
    return " ".join([package, *versions]) if versions else None


_distributions = cache(metadata.packages_distributions)
