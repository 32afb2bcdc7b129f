"""Digests of all that can change a prediction: values, files and code."""

import ast
import dataclasses
import hashlib
import json
import sys
import uuid
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path


def digest(*values: object) -> str:
    """A digest of plain data and dataclasses, in which a path stands for its content."""
    text = json.dumps(values, default=_plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return content_digest(value)
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return repr(value)


def content_digest(path: Path, pattern: str = "**/[!.]*") -> str:
    """A digest of a file, or of a folder's files that match a pattern."""
    if path.is_dir():
        files = (file for file in path.glob(pattern) if file.is_file())
        return digest({file.relative_to(path).as_posix(): file for file in files})
    status = path.stat()
    return _file_digest(path.absolute(), status.st_size, status.st_mtime_ns)


@cache
def _file_digest(path: Path, _size: int, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


@cache
def code_digest(cls: type) -> str:
    """A digest of the modules that define a class, and of what they import.

    An installed library counts by its version. Other modules count by their syntax, so comments
    and layout do not matter. A class without a source file (in a notebook) equals no other.
    """
    if not all(map(_source_file, _defining_modules(cls))):
        return uuid.uuid4().hex
    return digest(cls.__qualname__, sorted(part for part, _ in _code(cls).values()))


def source_files(cls: type) -> list[Path]:
    """The files whose syntax is in a class's `code_digest`."""
    return [file for _, file in _code(cls).values() if file]


def _defining_modules(cls: type) -> list[str]:
    return [base.__module__ for base in cls.__mro__ if not _is_standard(base.__module__)]


def _code(cls: type) -> dict[str, tuple[str, Path | None]]:
    """Each library's version, and each other module's digest and file."""
    pending = _defining_modules(cls)
    own_packages = {"lexboard", *(name.partition(".")[0] for name in pending)}
    parts: dict[str, tuple[str, Path | None]] = {}
    while pending:
        name = pending.pop()
        package = name.partition(".")[0]
        if name in parts or _is_standard(name):
            continue
        if package not in own_packages and (version := _version(package)):
            parts[package] = f"{package} {version}", None
        elif (file := _source_file(name)) and (package in own_packages or not _is_installed(file)):
            syntax, imported = _read_module(name, file, content_digest(file))
            parts[name] = syntax, file
            pending.extend(imported)
    return parts


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


@cache
def _version(package: str) -> str | None:
    try:
        return metadata.version(package).partition("+")[0]
    except metadata.PackageNotFoundError:
        return None


def _source_file(module: str) -> Path | None:
    """Where a module's source is, found without importing the module or its parents."""
    parent, _, leaf = module.rpartition(".")
    if module in sys.modules:
        origin = getattr(sys.modules[module], "__file__", None)
    elif not parent:
        origin = getattr(find_spec(module), "origin", None)
    elif (package := _source_file(parent)) and package.name == "__init__.py":
        places = (package.with_name(f"{leaf}.py"), package.with_name(leaf) / package.name)
        origin = next((place for place in places if place.is_file()), None)
    else:
        origin = None
    return Path(origin) if origin and Path(origin).suffix == ".py" else None


@cache
def _read_module(name: str, file: Path, _content: str) -> tuple[str, tuple[str, ...]]:
    """A digest of a module's syntax, and the names that it imports."""
    tree = ast.parse(file.read_bytes())
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    return digest(ast.unparse(tree)), tuple(_imports(tree, package))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
