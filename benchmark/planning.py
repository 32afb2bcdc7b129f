"""The jobs that follow from what a run is asked to do."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from lexboard.benchmark.datasets import Gold, Source, development_split, load_golds
from lexboard.benchmark.datasets.hugging_face import to_dataset
from lexboard.benchmark.datasets.languages import doubt_about
from lexboard.benchmark.datasets.loading import listed
from lexboard.benchmark.entrants import Entrant, entrants, is_named
from lexboard.benchmark.finding import Finder
from lexboard.benchmark.options import RunOptions
from lexboard.benchmark.published.official import PublishedResults
from lexboard.benchmark.results.folder import ResultsFolder
from lexboard.systems import InputError, Submission, UnavailableError
from lexboard.systems.adapters import name_of
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.sweeps import sweep
from lexboard.systems.publishing import hint_of, shown
from lexboard.systems.registry import list_systems
from lexboard.systems.settings import Settings, defaults

if TYPE_CHECKING:
    from datasets import Dataset

QUICK_INSTANCES = 30


@dataclass(frozen=True)
class Job:
    """One system, with one choice of settings, on one set of instances."""

    #: Such as `base (en, layer=8)`.
    name: str
    system: type[Submission]
    changes: Settings
    #: Loads the instances through `datasets`, once for all jobs on them.
    load: Callable[[], "Dataset"]
    #: Finds the other systems that this one uses.
    finder: Finder
    #: Its system's place among those that were asked for.
    position: int

    @property
    def gold(self) -> Gold:
        return self.finder.gold

    @property
    def size(self) -> int:
        return len(self.gold.examples)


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
    jobs, refusals = [], []
    for finder, systems in zip(finders, zip(*found, strict=True), strict=True):
        gold, load = finder.gold, cache(partial(to_dataset, finder.gold))
        unable = [system for system in systems if system and not system.supports(gold.lang)]
        if unable:
            reasons = ", ".join(f"{each.name} ({each.refusal(gold.lang)})" for each in unable)
            refusals.append(f"Not run in '{gold.lang}': {reasons}.")
        place = gold.lang if has_one_dataset else gold.name
        for entrant, system in zip(wanted, systems, strict=True):
            if system and system not in unable:
                for changes in (every := sweeps.get(system, [{}])):
                    name = f"{system.name} ({', '.join([place, *_swept(system, changes, every)])})"
                    jobs.append(Job(name, system, changes, load, finder, entrant.position))
    if not jobs:
        raise InputError(f"None of these systems supports these languages. {' '.join(refusals)}")
    if is_named(options.systems):
        for refusal in dict.fromkeys(refusals):
            note(refusal)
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
