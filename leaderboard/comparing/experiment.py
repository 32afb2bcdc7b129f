"""`lexboard.experiment`: running systems and comparing them, in one call."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from lexboard.benchmark import Reporter, RunOptions, Success
from lexboard.benchmark.datasets.gold import MATCHES
from lexboard.benchmark.metrics import MAIN_METRIC
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.outcomes import Outcome
from lexboard.leaderboard.boards import Board
from lexboard.leaderboard.comparing.comparison import Comparison, metrics_named
from lexboard.leaderboard.comparing.panels import distinct
from lexboard.leaderboard.pipeline import run
from lexboard.systems.adapters import name_of
from lexboard.systems.errors import InputError, LexboardError, unknown


def experiment(
    systems: Sequence[object] | Mapping[str, object],
    datasets: Any = "tsar2022",
    langs: Sequence[str] = (),
    metrics: Sequence[str] = (MAIN_METRIC,),
    baseline: object = None,
    *,
    match: str = "exact",
    reporter: Reporter | None = None,
    **options: Any,
) -> Comparison:
    """Run, store and log systems as `lexboard run` does, and compare them with a baseline.

    A system is anything that has predictions, and a dict of systems names their rows. The baseline
    is one of them or its name, and by default the first. `options` are more fields of `RunOptions`,
    such as `split`, `limit`, `fast`, `settings` and `out`.
    """
    if not (isinstance(systems, list | tuple | Mapping) and systems):
        raise InputError("experiment takes a list of systems, such as [my_function, 'ppdb'].")
    allowed = [f.name for f in fields(RunOptions) if f.name not in ("systems", "dataset", "langs")]
    if wrong := next((name for name in options if name not in allowed), None):
        raise unknown("argument", wrong, ["datasets", "langs", "metrics", "baseline", *allowed])
    if match not in MATCHES:
        raise unknown("way to match", str(match), MATCHES)
    metrics, position = metrics_named(metrics, []), _position(baseline, systems)
    request = RunOptions(systems=systems, dataset=datasets, langs=langs, **options)
    report = run(request, reporter or _Messages())
    if failed := [f for f in report.failures if f.position is not None and not f.is_excused]:
        reasons = "\n".join(f"{f.name} failed: {f.traceback or f.reason}" for f in failed)
        raise LexboardError(f"{reasons}\nThe runs that finished are stored.")

    boards = []
    runs_of: list[list[Entry]] = [[] for _ in systems]
    for successes in _by_set(report.successes):
        gold, runs = successes[0].run.gold.matched_by(match), [each.run for each in successes]
        entries = distinct([Entry.scored(r.record, gold, r.words, r.pools) for r in runs])
        boards.append(Board(gold, entries))
        for success, entry in zip(successes, entries, strict=True):
            runs_of[success.position or 0].append(entry)
    metrics = metrics_named(metrics, [board.gold for board in boards])
    order = [entry.name for entries in runs_of for entry in entries]
    return Comparison.of(boards, metrics, _baseline_run(baseline, runs_of[position]), order)


def _by_set(successes: list[Success]) -> list[list[Success]]:
    """Runs come cheapest first. A system that ran on the most sets shows their given order."""
    runs_of = Counter(success.position for success in successes)
    sets: dict[str, list[Success]] = {}
    for success in sorted(successes, key=lambda success: -runs_of[success.position]):
        sets.setdefault(success.run.gold.digest, []).append(success)
    return list(sets.values())


def _baseline_run(baseline: object, runs: list[Entry]) -> str:
    """Of a swept system's runs: the one named, or else the first that changes fewest settings."""
    if not runs:
        raise InputError("The baseline has no run on any of these sets. Choose another.")
    names = [entry.name for entry in sorted(runs, key=lambda e: len(e.record.variant.changes))]
    if not (isinstance(baseline, str) and baseline.startswith(f"{runs[0].record.system} (")):
        return names[0]
    if baseline not in names:
        raise unknown("baseline", baseline, names)
    return baseline


def _position(baseline: object, systems: Sequence[object] | Mapping[str, object]) -> int:
    """Which of the systems the baseline is. A name may end in settings: `lsbert (layer=8)`."""
    given = list(systems.values() if isinstance(systems, Mapping) else systems)
    if baseline is None:
        return 0
    is_text = isinstance(baseline, str)
    for at, system in enumerate(given):
        if system is baseline or (is_text and isinstance(system, str) and system == baseline):
            return at
    names = list(systems if isinstance(systems, Mapping) else map(name_of, systems))
    wanted = baseline if isinstance(baseline, str) else name_of(baseline)
    for name in (wanted, wanted.partition(" (")[0]):
        if name in names:
            return names.index(name)
    raise InputError(f"{unknown('baseline', wanted, names)} It must be one of the systems.")


class _Messages(Reporter):
    """Says on standard error how the runs are going."""

    def note(self, message: str) -> None:
        print(message, file=sys.stderr)

    def finished(self, outcome: Outcome) -> None:
        if isinstance(outcome, Success):
            self.note(f"Finished {outcome.run.record.label} on {outcome.run.gold.name}.")
        elif outcome.position is None or outcome.is_excused:
            self.note(f"{outcome.name} failed: {outcome.reason}")
