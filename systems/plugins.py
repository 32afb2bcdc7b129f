"""Running a plug-in file."""

import inspect
import re
import sys
import time
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path
from traceback import extract_tb
from types import ModuleType

from lexboard.systems.errors import InputError

PLUGIN_PREFIX = "lexboard_plugin_"

#: When a plug-in was last loaded from each folder.
_loaded_at: dict[Path, int] = {}


def plugin_file(system: type) -> Path | None:
    """The plug-in file that a system came from, if it did."""
    if not system.__module__.startswith(PLUGIN_PREFIX):
        return None
    return Path(str(sys.modules[system.__module__].__file__))


def load_plugin(path: Path) -> None:
    """Run a file as a module that can import its neighbours.

    The source is compiled afresh: Python's bytecode cache misses an edit that keeps the file's
    size and is made within a second, and the signature would then name code that did not run.
    """
    file = path.expanduser().resolve()
    if file.suffix != ".py" or not file.is_file():
        raise InputError(f"The plug-in {path} is not a Python file that exists.")
    module = ModuleType(PLUGIN_PREFIX + re.sub(r"\W", "_", file.stem))
    module.__file__ = str(file)
    while getattr(sys.modules.get(module.__name__), "__file__", str(file)) != str(file):
        module.__name__ += "_"
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    _forget_edited_modules(file.parent)
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        raise broken(f"{path}, line {lines[-1]}," if lines else str(path), error) from error


def _forget_edited_modules(folder: Path) -> None:
    """In a process that lives on, a plug-in's neighbours are imported anew once one has changed."""
    # File times lag the clock by a tick.
    before, _loaded_at[folder] = _loaded_at.get(folder), time.time_ns() - 20_000_000
    if before is None:
        return
    neighbours = {
        name: Path(file)
        for name, module in sys.modules.copy().items()
        if (file := inspect.getattr_static(module, "__file__", None))
        and str(file).startswith(str(folder / name.partition(".")[0]))
        and not name.startswith("lexboard")
    }
    if any(not file.exists() or file.stat().st_mtime_ns > before for file in neighbours.values()):
        for name, file in neighbours.items():
            del sys.modules[name]
            Path(cache_from_source(str(file))).unlink(missing_ok=True)
    invalidate_caches()


def broken(plugin: str, error: BaseException) -> InputError:
    reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return InputError(f"The plug-in {plugin} does not load. {reason}")
