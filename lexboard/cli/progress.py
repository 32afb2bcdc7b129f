"""Showing a run's progress: a bar on a terminal, and a line now and then in a log."""

import time
from typing import Self

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from lexboard.benchmark import Failure, Reporter
from lexboard.benchmark.metrics import floored
from lexboard.benchmark.planning import Job
from lexboard.benchmark.results.outcomes import Outcome
from lexboard.cli.output import messages, say
from lexboard.leaderboard.tables.formats import duration

_LOG_EVERY_SECONDS = 30


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[left]}"),
            console=messages(),
            transient=True,
            refresh_per_second=1,
            disable=not messages().is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=None, left="")
        self._name = ""
        self._started = self._logged = 0.0
        self._remaining_at_start = 0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def note(self, message: str) -> None:
        say(message)

    def progress(self, job: Job, remaining: int) -> None:
        self.show(job.name, job.size, remaining)

    def show(self, name: str, total: int, remaining: int) -> None:
        now = time.monotonic()
        if name != self._name:
            self._name, self._started, self._logged = name, now, now
            self._remaining_at_start = remaining
        done = self._remaining_at_start - remaining
        left = f"{duration((now - self._started) / done * remaining)} left" if done else "starting"
        self._bar.update(
            self._task, description=name, total=total, completed=total - remaining, left=left
        )
        is_due = not done or now - self._logged > _LOG_EVERY_SECONDS
        if self._bar.disable and remaining and is_due:
            self._logged = now
            say(f"{name}: {total - remaining}/{total}, {left}")

    def finished(self, outcome: Outcome) -> None:
        if isinstance(outcome, Failure):
            verdict = "is unavailable" if outcome.is_excused else "failed"
            say(f"{outcome.traceback}{outcome.name} {verdict}: {outcome.reason}", style="red")
        else:
            record, score = outcome.run.record, outcome.metrics.get("ACC@1")
            result = "predicted" if score is None else f"ACC@1 {floored(score)}"
            details = ", ".join([outcome.run.gold.lang, *record.variant.assignments])
            name = f"{record.system} ({details})"
            took = duration(record.seconds) if record.seconds is not None else ""
            troubles = (
                f"{count} {kind.replace('_', ' ')}"
                for kind, count in record.counts.items()
                if count and kind.startswith("replies_")
            )
            say(f"{name}: {', '.join(filter(None, (result, took, *troubles)))}", style="green")
            if record.seen_instances:
                say(f"{name} is unranked: it saw {record.seen_instances} of these in training.")
