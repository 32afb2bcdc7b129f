"""What a run is asked to do, and the jobs that follow from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexboard.benchmark.datasets.catalogue import DATASETS, load_gold
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.systems import Execution, InputError, Instance, Submission, UnavailableError
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.sweeps import sweep
from lexboard.systems.registry import find_systems
from lexboard.systems.settings import Settings, defaults, shown

QUICK_INSTANCES = 30
MAX_WORKERS = 256


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The options of `lexboard run`. With no systems named, all but `llm` run."""

    systems: Sequence[str] = ()
    dataset: str | Path = "tsar2022"
    #: By default the dataset's first language.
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
    split = options.split or "test"
    if not options.split and any(len(combinations) > 1 for combinations in sweeps.values()):
        split = _development_split(options.dataset, note)
    jobs = []
    for gold in _load_golds(options, split, note):
        if gold.note:
            note(gold.note)
        able = [system for system in systems if system.supports(gold.lang)]
        if options.systems and len(able) < len(systems):
            unable = ", ".join(system.name for system in systems if system not in able)
            note(f"Not run in '{gold.lang}', which they do not support: {unable}.")
        instances = gold.instances()
        jobs += [
            Job(system, changes, gold, instances, _swept(changes, sweeps[system]))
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


def _development_split(dataset: str | Path, note: Callable[[str], None]) -> str:
    """Choosing a setting by its test score would flatter that score."""
    if Path(dataset).expanduser().is_file() and dataset not in DATASETS:
        return "test"
    splits = DATASETS[str(dataset)].splits if dataset in DATASETS else ["validation"]
    split = next((name for name in ("dev", "trial") if name in splits), splits[0])
    if split != "test":
        larger = " It is tiny: lexmturk, easier and simplex-pb have more." * (split == "trial")
        note(f"A sweep uses the split '{split}', unless you pass --split test.{larger}")
    return split


def _load_golds(options: RunOptions, split: str, note: Callable[[str], None]) -> list[Gold]:
    named = [options.langs] if isinstance(options.langs, str) else options.langs
    langs: Sequence[str | None] = list(dict.fromkeys(named)) or [None]
    if options.dataset in DATASETS:
        known = DATASETS[str(options.dataset)].languages
        langs = known if "all" in langs else [lang or known[0] for lang in langs]
    elif len(langs) > 1 or "all" in langs:
        raise InputError("Your own data runs one language at a time: name one with --lang.")
    try:
        golds = [load_gold(options.dataset, lang, split) for lang in langs]
    except UnavailableError as error:
        if not options.quick:
            raise
        note(
            f"{error}\nUsing the built-in dataset 'sample' instead. It is model-labelled, and its "
            f"scores cannot be compared with scores on {options.dataset}."
        )
        golds = [load_gold("sample", lang) for lang in langs]
    limit = QUICK_INSTANCES if options.quick and options.limit is None else options.limit
    return [gold.sample(limit) for gold in golds]
