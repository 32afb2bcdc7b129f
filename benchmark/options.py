"""What a run is asked to do."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike
from pathlib import Path

from lexboard.benchmark.datasets import Source
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.systems import Execution, InputError

MAX_WORKERS = 256

#: For each kind of option: its names, its types, and what a message calls those.
_KINDS: tuple[tuple[str, tuple[type, ...], str], ...] = (
    ("columns split scheduler", (str, type(None)), "text"),
    ("device backend models precision", (str,), "text"),
    ("limit workers", (Integral, type(None)), "a whole number"),
    ("fast quick cache", (int,), "True or False"),
    ("settings", (Mapping,), "a dict, such as {'candidates': 20}"),
    ("out", (str, PathLike), "a folder's path"),
)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The options of `lexboard run`. With no systems named, those run that do by default."""

    #: Names, functions, classes, runs, files or tables of candidates. A dict gives each a name.
    systems: Sequence[object] | Mapping[str, object] = ()
    #: A name, a path, a hub id or a table, or a list of several.
    dataset: Source = "tsar2022"
    #: What the columns of a dataset of one's own hold, as `--columns` says it.
    columns: str | None = None
    #: By default a registered dataset's first language, or all that one's own data has.
    langs: Sequence[str] = ()
    #: By default `test`, or for a sweep the development split.
    split: str | None = None
    limit: int | None = None
    fast: bool = False
    quick: bool = False
    device: str = "auto"
    backend: str = "tuned"
    models: str = "paper"
    precision: str = "auto"
    #: A list of values is a sweep.
    settings: Mapping[str, object] = field(default_factory=dict)
    plugins: Sequence[Path | str] = ()
    cache: bool = True
    out: Path | str = DEFAULT_FOLDER
    #: The address of a Dask scheduler to compute on.
    scheduler: str | None = None
    #: How many worker processes to start on this machine, in its place.
    workers: int | None = None

    def __post_init__(self) -> None:
        for names, kinds, expected in _KINDS:
            for name in names.split():
                if not isinstance(value := getattr(self, name), kinds):
                    raise InputError(f"{name} must be {expected}, not {type(value).__name__}.")
        if not _are_all(self.langs or (), (str,)):
            raise InputError("langs must be a list of language codes, such as ['en', 'es'].")
        if not _are_all(self.settings, (str,)):
            raise InputError("Each key of settings must be a setting's name.")
        if isinstance(self.plugins, str) or not _are_all(self.plugins, (str, PathLike)):
            raise InputError("plugins must be a list of paths, such as ['mine.py'].")
        if self.scheduler and self.workers is not None:
            raise InputError(
                "Pass --scheduler to use a cluster or --workers to start one, not both."
            )
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"--workers takes a number from 1 to {MAX_WORKERS}.")

    @property
    def execution(self) -> Execution:
        fast = self.fast or self.quick
        return Execution(self.backend, self.device, fast, self.models, self.precision)


def _are_all(values: object, kinds: tuple[type, ...]) -> bool:
    return isinstance(values, Collection) and all(isinstance(value, kinds) for value in values)
