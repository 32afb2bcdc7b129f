"""What a run is asked to do, and the jobs that follow from that."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from lexboard.benchmark.datasets import Gold, Source, development_split, load_golds
from lexboard.benchmark.datasets.catalogue import listed
from lexboard.benchmark.datasets.hugging_face import instances_of, to_dataset
from lexboard.benchmark.datasets.languages import doubt_about
from lexboard.benchmark.entrants import Entrant, entrants
from lexboard.benchmark.finding import Finder
from lexboard.benchmark.published.official import PublishedResults
from lexboard.benchmark.results.folder import DEFAULT_FOLDER, ResultsFolder
from lexboard.systems import Execution, InputError, Instance, Submission, UnavailableError
from lexboard.systems.adapters import name_of
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.sweeps import sweep
from lexboard.systems.publishing import hint_of, shown
from lexboard.systems.registry import list_systems
from lexboard.systems.settings import Settings, defaults

if TYPE_CHECKING:
    from datasets import Dataset

QUICK_INSTANCES = 30
MAX_WORKERS = 256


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
        if not isinstance(self.settings, Mapping):
            raise InputError("The settings must be a dict, such as {'candidates': 20}.")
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
    """One system, with one choice of settings, on one set of instances."""

    #: Such as `base (en, layer=8)`.
    name: str
    system: type[Submission]
    changes: Settings
    dataset: "Dataset"
    instances: list[Instance]
    #: Finds the other systems that this one uses.
    finder: Finder
    #: Its system's place among those that were asked for.
    position: int

    @property
    def gold(self) -> Gold:
        return self.finder.gold


def plan(options: RunOptions, note: Callable[[str], None]) -> list[Job]:
    """Check the options, load the data, and list the jobs with the cheapest first."""
    wanted = entrants(options.systems, list_systems(options.plugins))
    classes = [entrant.source for entrant in wanted if isinstance(entrant.source, type)]
    is_sweep = False
    # A misspelt system is reported first, since it would make its settings seem wrong.
    with suppress(InputError):
        is_sweep = any(len(each) > 1 for each in sweep(classes, options.settings).values())
    results, published = ResultsFolder(options.out), PublishedResults()
    finders = [Finder(g, results, published, note) for g in _load_golds(options, is_sweep, note)]
    found = [_find_each(entrant, finders, note) for entrant in wanted]
    sweeps = _checked_sweeps(classes, options.settings)
    has_one_dataset = len({finder.gold.dataset for finder in finders}) == 1
    jobs = []
    for finder, systems in zip(finders, zip(*found, strict=True), strict=True):
        gold, dataset = finder.gold, to_dataset(finder.gold)
        unable = [system for system in systems if system and not system.supports(gold.lang)]
        if unable and not (isinstance(options.systems, list | tuple) and not options.systems):
            names = ", ".join(system.name for system in unable)
            note(f"Not run in '{gold.lang}', which they do not support: {names}.")
        instances, place = instances_of(dataset), gold.lang if has_one_dataset else gold.name
        for entrant, system in zip(wanted, systems, strict=True):
            if system and system not in unable:
                for changes in (every := sweeps.get(system, [{}])):
                    name = f"{system.name} ({', '.join([place, *_swept(system, changes, every)])})"
                    job = Job(name, system, changes, dataset, instances, finder, entrant.position)
                    jobs.append(job)
    if not jobs:
        raise InputError("None of these systems supports these languages. See `lexboard systems`.")
    return sorted(jobs, key=lambda job: job.system.cost)


def _find_each(
    entrant: Entrant, finders: list[Finder], note: Callable[[str], None]
) -> list[type[Submission] | None]:
    """Its system for each set. To have predictions for none of them is an error."""
    systems: list[type[Submission] | None] = []
    errors = {}
    for finder in finders:
        try:
            systems.append(finder.find(entrant.source, entrant.name))
        except InputError as error:
            systems.append(None)
            errors[finder.gold.name] = error
    if not any(systems):
        raise next(iter(errors.values()))
    for place, reason in errors.items():
        name = entrant.name or name_of(entrant.source)
        note(f"{name} is not run on {place}. {str(reason).partition(' Known: ')[0]}")
    return systems


def _checked_sweeps(
    systems: list[type[Submission]], settings: Mapping[str, object]
) -> dict[type[Submission], list[Settings]]:
    sweeps = sweep(systems, settings)
    for system, combinations in sweeps.items():
        enter_folder_of(system)
        for changes in combinations:
            system.prepare(defaults(system) | changes)
    return sweeps


def _swept(system: type[Submission], changes: Settings, combinations: list[Settings]) -> list[str]:
    """What sets a job apart from the others of its sweep, such as `layer=8`."""
    return [
        f"{name}={shown(name, value, hint_of(system, name))[:40]}"
        for name, value in changes.items()
        if any(other[name] != value for other in combinations)
    ]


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
