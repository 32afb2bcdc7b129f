"""The whole of `lexboard run` as one call."""

from dataclasses import dataclass, field

from lexboard.benchmark import Failure, Reporter, RunOptions, Success, run_systems
from lexboard.leaderboard.site import render
from lexboard.systems import LexboardError


@dataclass(frozen=True)
class RunReport:
    successes: list[Success] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def is_ok(self) -> bool:
        return all(failure.is_excused for failure in self.failures)


def run(options: RunOptions, reporter: Reporter | None = None) -> RunReport:
    """Run, store, score and log each system, and render the site after each."""
    reporter = reporter or Reporter()
    report = RunReport()
    rendering = None
    for outcome in run_systems(options, reporter):
        if isinstance(outcome, Failure):
            report.failures.append(outcome)
            continue
        report.successes.append(outcome)
        try:
            render(options.out)
            rendering = None
        except (LexboardError, OSError) as error:
            rendering = Failure("Rendering the site", str(error))
    if rendering:
        reporter.finished(rendering)
        report.failures.append(rendering)
    return report
