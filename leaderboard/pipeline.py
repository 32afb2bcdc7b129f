"""The commands that change a results folder, each as one call that also renders the site."""

from dataclasses import dataclass, field
from pathlib import Path

from lexboard.benchmark import (
    Failure,
    Reporter,
    ResultsFolder,
    RunOptions,
    Success,
    load_gold,
    run_systems,
    score_file,
)
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.benchmark.results.submitted import Details, remove_submission, store_submission
from lexboard.benchmark.scoring import FileScore
from lexboard.leaderboard.site.rendering import Site
from lexboard.leaderboard.standings import Standing
from lexboard.systems import InputError, LexboardError


@dataclass(frozen=True)
class RunReport:
    successes: list[Success] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def is_ok(self) -> bool:
        return all(failure.is_excused for failure in self.failures)


def run(options: RunOptions, reporter: Reporter | None = None) -> RunReport:
    """Run, store, score and log each system, and render the site as they finish."""
    reporter = reporter or Reporter()
    report, site = RunReport(), Site(options.out)
    for outcome in run_systems(options, reporter):
        if isinstance(outcome, Failure):
            report.failures.append(outcome)
            continue
        report.successes.append(outcome)
        if not outcome.was_cached:
            _render(site)
    if report.successes and (failure := _render(site)):
        reporter.finished(failure)
        report.failures.append(failure)
    if site.published.warning:
        reporter.note(site.published.warning)
    return report


def _render(site: Site) -> Failure | None:
    try:
        site.render()
    except (LexboardError, OSError) as error:
        return Failure("Rendering the site", str(error))
    return None


@dataclass(frozen=True)
class Receipt:
    """A submitted file's scores, what went wrong with MLflow if anything did, and its table."""

    scored: FileScore
    failure: Failure | None
    standings: list[Standing]


def submit(
    file: Path | str,
    details: Details,
    gold: Gold | None = None,
    out: Path | str = DEFAULT_FOLDER,
    replace: bool = False,
) -> Receipt:
    """Put a prediction file on the leaderboard and in MLflow."""
    scored, site = score_file(file, gold), Site(out)
    published = site.published.on_same_instances(scored.gold)
    if details.name.strip().casefold() in (entry.name.casefold() for entry in published):
        raise InputError(f"'{details.name}' names a published system. Choose another name.")
    failure = store_submission(scored, details, site.results, replace)
    site.render()
    return Receipt(scored, failure, site.standings_on(scored.gold))


def remove(name: str, gold: Gold | None = None, out: Path | str = DEFAULT_FOLDER) -> Failure | None:
    """Take a submission off the leaderboard. Returns what went wrong with MLflow, if anything."""
    failure = remove_submission(name, gold or load_gold(), ResultsFolder(out))
    Site(out).render()
    return failure
