"""Running systems one after another: predict, store, score, log."""

import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial

from lexboard.benchmark.planning import Job, RunOptions, plan
from lexboard.benchmark.results.folder import ResultsFolder
from lexboard.benchmark.results.outcomes import Failure, Outcome, Success
from lexboard.benchmark.results.record import describe_run
from lexboard.benchmark.tracking.tracker import Tracker
from lexboard.systems import Execution, LexboardError, Runtime, UnavailableError
from lexboard.systems.engine.cache import Cache
from lexboard.systems.engine.predictor import Computing, Predictor

_LONG_RUN_SECONDS = 1800


class Reporter:
    """Hears how a run is going. This one says nothing: override what you want to show."""

    def note(self, message: str) -> None:
        """Something that the user should know."""

    def progress(self, job: Job, remaining: int) -> None:
        """A job has this many instances left to compute."""

    def finished(self, outcome: Outcome) -> None:
        """A job has been stored and logged, or has failed."""


def run_systems(options: RunOptions, reporter: Reporter | None = None) -> Iterator[Outcome]:
    """Yield each job's outcome once it is stored and logged. One failure does not stop the rest."""
    reporter = reporter or Reporter()
    execution = options.execution
    jobs = plan(options, reporter.note)
    if not (target := options.scheduler or options.workers):
        reporter.note(_where(execution))
    results = ResultsFolder(options.out)
    results.create()
    with ExitStack() as stack:
        cache = stack.enter_context(closing(Cache(results.cache_path if options.cache else None)))
        computing = None
        if target:
            from lexboard.systems.cluster.client import connect

            cluster = stack.enter_context(connect(target, cache, reporter.note))
            execution, computing = cluster.settle(execution), cluster.compute
            reporter.note(f"{_where(execution)} That is for each worker.")
        name = " + ".join(dict.fromkeys(job.gold.name for job in jobs))
        tracker = stack.enter_context(Tracker(results, name))
        bench = _Bench(Runtime(execution, cache, reporter.note), computing, results, reporter)
        if not target:
            _mention_fast(jobs, bench.runtime, reporter)
        for job in jobs:
            outcome = bench.attempt(job, options.quick)
            tracker.log(outcome)
            reporter.finished(outcome)
            yield outcome
    if tracker.failure:
        reporter.finished(tracker.failure)
        yield tracker.failure


def _where(execution: Execution) -> str:
    return f"Running on {execution.hardware}, in {execution.dtype}."


def _mention_fast(jobs: list[Job], runtime: Runtime, reporter: Reporter) -> None:
    if runtime.execution.fast or runtime.execution.torch_device != "cpu":
        return
    for job in reversed(jobs):
        if job.system.cost * len(job.instances) < _LONG_RUN_SECONDS:
            return
        # A job that cannot be set up says so when its turn comes.
        with suppress(Exception):
            predictor = Predictor(job.system, job.gold.lang, job.changes, runtime)
            seconds = job.system.cost * predictor.remaining(job.instances)
            if seconds >= _LONG_RUN_SECONDS:
                reporter.note(
                    f"{job.name} takes about {seconds / 3600:.1f} hours on two cores; --fast is "
                    "many times quicker. Cheap systems run first, and a stopped run resumes."
                )
                return


@dataclass(frozen=True)
class _Bench:
    """Where the jobs of one invocation are computed, stored and reported."""

    runtime: Runtime
    computing: Computing | None
    results: ResultsFolder
    reporter: Reporter

    def attempt(self, job: Job, is_quick: bool) -> Outcome:
        try:
            return self._run(job)
        except LexboardError as error:
            is_excused = is_quick and isinstance(error, UnavailableError)
            return Failure(job.name, str(error), is_excused=is_excused)
        except (Exception, SystemExit) as error:
            return Failure(job.name, f"{type(error).__name__}: {error}", traceback.format_exc())

    def _run(self, job: Job) -> Success:
        gold, progress = job.gold, partial(self.reporter.progress, job)
        predictor = Predictor(job.system, gold.lang, job.changes, self.runtime)
        prediction = predictor.predict(job.instances, progress, self.computing)
        record = describe_run(predictor, gold, prediction)
        if prediction.was_cached:
            record = self.results.as_first_stored(record, gold)
        run = self.results.store(record, gold, prediction.rows)
        if prediction.was_cached or not gold.has_answers:
            return Success(run, gold.score(run.words), prediction.was_cached)
        from lexboard.benchmark.evaluate_metric import LexicalSimplification

        dataset = gold.to_dataset()
        metrics = LexicalSimplification(keep_in_memory=True).compute(
            predictions=run.words, references=dataset["substitutes"], targets=dataset["target"]
        )
        return Success(run, gold.keep_usable(metrics))
