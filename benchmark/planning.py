"""What a run is asked to do, and the jobs that follow from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from lexboard.benchmark.datasets import Gold, Source, development_split, load_golds
from lexboard.benchmark.datasets.catalogue import listed
from lexboard.benchmark.datasets.hugging_face import instances_of, to_dataset
from lexboard.benchmark.datasets.languages import doubt_about
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.systems import Execution, InputError, Instance, Submission, UnavailableError
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.sweeps import sweep
from lexboard.systems.registry import find_systems
from lexboard.systems.settings import Settings, defaults, shown

if TYPE_CHECKING:
    from datasets import Dataset

QUICK_INSTANCES = 30
MAX_WORKERS = 256


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The options of `lexboard run`. With no systems named, all but `llm` run."""

    systems: Sequence[str] = ()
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


@dataclass(frozen=True)
class Job:
    """One system on one language."""

    system: type[Submission]
    changes: Settings
    gold: Gold
    dataset: "Dataset"
    instances: list[Instance]
    #: What sets this job apart from the others of its sweep, such as `layer=8`.
    swept: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.system.name} ({', '.join([self.gold.lang, *self.swept])})"


def plan(options: RunOptions, note: Callable[[str], None]) -> list[Job]:
    """Check the options, load the data, and list the jobs with the cheapest first."""
    systems = find_systems(options.systems, options.plugins)
    sweeps = sweep(systems, options.settings)
    for system, combinations in sweeps.items():
        enter_folder_of(system)
        for changes in combinations:
            system.prepare(defaults(system) | changes)
    is_sweep = any(len(combinations) > 1 for combinations in sweeps.values())
    jobs = []
    for gold in _load_golds(options, is_sweep, note):
        able = [system for system in systems if system.supports(gold.lang)]
        if options.systems and len(able) < len(systems):
            unable = ", ".join(system.name for system in systems if system not in able)
            note(f"Not run in '{gold.lang}', which they do not support: {unable}.")
        dataset = to_dataset(gold)
        instances = instances_of(dataset)
        jobs += [
            Job(system, changes, gold, dataset, instances, _swept(changes, sweeps[system]))
            for system in able
            for changes in sweeps[system]
        ]
    if not jobs:
        raise InputError("None of these systems supports these languages. See `lexboard systems`.")
    return sorted(jobs, key=lambda job: job.system.cost)


def _swept(changes: Settings, combinations: list[Settings]) -> tuple[str, ...]:
    return tuple(
        f"{name}={shown(name, value)[:40]}"
        for name, value in changes.items()
        if any(other[name] != value for other in combinations)
    )


def _split(source: Source, note: Callable[[str], None]) -> str:
    """A sweep's split. Choosing a setting by its test score would flatter that score."""
    if not (split := development_split(source)):
        return "test"
    larger = " It is tiny: lexmturk, easier and simplex-pb have more." * (split == "trial")
    note(f"A sweep uses the split '{split}', unless you pass --split test.{larger}")
    return split


def _load_golds(options: RunOptions, is_sweep: bool, note: Callable[[str], None]) -> list[Gold]:
    sources = listed(options.dataset)
    splits = [options.split or (_split(s, note) if is_sweep else "test") for s in sources]
    try:
        golds = load_golds(sources, options.langs, splits, options.columns)
    except UnavailableError as error:
        if not options.quick:
            raise
        note(
            f"{error}\nUsing the built-in dataset 'sample' instead. It is model-labelled, and its "
            "scores cannot be compared with that dataset's."
        )
        golds = load_golds("sample", options.langs)
    named = [gold for gold in golds if gold.is_own and options.langs]
    doubts = (doubt_about([e.sentence for e in gold.examples], gold.lang) for gold in named)
    for message in dict.fromkeys(filter(None, (*(gold.note for gold in golds), *doubts))):
        note(message)
    limit = QUICK_INSTANCES if options.quick and options.limit is None else options.limit
    return [gold.sample(limit) for gold in golds]
