"""Running a plug-in file."""

import re
import sys
from pathlib import Path
from traceback import extract_tb
from types import ModuleType

from lexboard.systems.engine import neighbours
from lexboard.systems.errors import InputError

PLUGIN_PREFIX = "lexboard_plugin_"
#: Under this name a plug-in's module keeps the source that ran.
SOURCE = "__lexboard_source__"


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
    neighbours.refresh(file.parent)
    try:
        source = vars(module)[SOURCE] = file.read_bytes()
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        raise broken(f"{path}, line {lines[-1]}," if lines else str(path), error) from error


def enter_folder_of(system: type) -> None:
    """Call this before a system's code runs: its plug-in may import neighbours at any time."""
    if file := plugin_file(system):
        neighbours.enter(file.parent)


def broken(plugin: str, error: BaseException) -> InputError:
    reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return InputError(f"The plug-in {plugin} does not load. {reason}")
