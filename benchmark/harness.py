"""Running systems one after another: predict, store, score, log."""

import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

from lexboard.benchmark.datasets.hugging_face import instances_of
from lexboard.benchmark.finding import GivenRun
from lexboard.benchmark.options import RunOptions
from lexboard.benchmark.planning import Job, plan
from lexboard.benchmark.results.describing import describe_run
from lexboard.benchmark.results.folder import ResultsFolder, StoredRun
from lexboard.benchmark.results.outcomes import Failure, Outcome, Success
from lexboard.benchmark.tracking.tracker import Tracker
from lexboard.systems import LexboardError, Runtime, UnavailableError
from lexboard.systems.engine.cache import Cache, RenewedCache
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.predictor import Computing, Predictor
from lexboard.systems.engine.runtime import holds_a_model
from lexboard.systems.engine.unfinished import unfinished
from lexboard.systems.registry import is_registered
from lexboard.systems.settings import defaults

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
    target = options.scheduler or options.workers
    if not target and (execution.device != "auto" or any(map(_has_models, jobs))):
        reporter.note(f"Running on {execution.hardware}.")
    results = jobs[0].finder.results
    results.create()
    with ExitStack() as stack:
        cache = (Cache if options.cache else RenewedCache)(results.cache_path)
        stack.enter_context(closing(cache))
        computing = None
        if target:
            from lexboard.systems.cluster.client import connect

            cluster = stack.enter_context(connect(target, cache, reporter.note))
            execution, computing = cluster.settle(execution), cluster.compute
            reporter.note(f"Each worker runs on {execution.hardware}.")
        name = " + ".join(dict.fromkeys(job.gold.name for job in jobs))
        tracker = stack.enter_context(Tracker(results, name))
        runtime = Runtime(execution, cache, reporter.note)
        bench = _Bench(options, runtime, computing, results, reporter)
        _read_code(jobs, runtime)
        if not target:
            _mention_fast(jobs, runtime, reporter)
        for job in jobs:
            outcome = replace(bench.attempt(job), position=job.position)
            tracker.log(outcome)
            reporter.finished(outcome)
            yield outcome
    if tracker.failure:
        reporter.finished(tracker.failure)
        yield tracker.failure


def _has_models(job: Job) -> bool:
    return holds_a_model(job.system.prepare(defaults(job.system) | job.changes))


def _read_code(jobs: list[Job], runtime: Runtime) -> None:
    """Now, since a file may be edited before its system's turn comes."""
    for job in {job.system: job for job in jobs}.values():
        enter_folder_of(job.system)
        runtime.sources.of(job.system, _has_models(job))


def _mention_fast(jobs: list[Job], runtime: Runtime, reporter: Reporter) -> None:
    for job in reversed(jobs):
        if job.system.cost * job.size < _LONG_RUN_SECONDS:
            return
        if runtime.execution.fast or runtime.execution.torch_device != "cpu":
            return
        # A job that cannot be set up says so when its turn comes.
        with suppress(Exception):
            predictor = Predictor(job.system, job.gold.lang, job.changes, runtime)
            seconds = job.system.cost * predictor.remaining(job.gold.instances())
            if seconds >= _LONG_RUN_SECONDS:
                reporter.note(
                    f"{job.name} takes about {seconds / 3600:.1f} hours on two cores; --fast is "
                    "many times quicker. Cheap systems run first, and a stopped run resumes."
                )
                return


@dataclass(frozen=True)
class _Bench:
    """Where the jobs of one invocation are computed, stored and reported."""

    options: RunOptions
    runtime: Runtime
    computing: Computing | None
    results: ResultsFolder
    reporter: Reporter

    def attempt(self, job: Job) -> Outcome:
        try:
            if issubclass(job.system, GivenRun):
                return self._take(job.system, job)
            return self._run(job)
        except (Exception, SystemExit) as error:
            kind = type(error).__name__
            if not isinstance(error, LexboardError):
                reason = f"{kind}: {error}"
                return Failure(job.name, reason, traceback.format_exc(), error_type=kind)
            is_excused = self.options.quick and isinstance(error, UnavailableError)
            return Failure(job.name, str(error), is_excused=is_excused, error_type=kind)

    def _take(self, given: type[GivenRun], job: Job) -> Success:
        if not (run := given.stored):
            record = self.results.as_first_stored(given.record, job.gold)
            rows = [given.rows[instance] for instance in job.gold.instances()]
            run = self.results.store(record, job.gold, rows)
        return Success(run, job.gold.score(run.words), was_cached=True)

    def _computing(self, job: Job) -> Computing | None:
        """Workers find a system by its name and its module's file."""
        if self.computing and not (
            is_registered(job.system) and job.system.__module__ != "__main__"
        ):
            self.reporter.note(f"{job.name} runs here: workers need it registered in a plug-in.")
            return None
        return self.computing

    def _run(self, job: Job) -> Success:
        gold, progress = job.gold, partial(self.reporter.progress, job)
        predictor = Predictor(job.system, gold.lang, job.changes, self.runtime, job.finder.find)
        setup, instances = predictor.setup, gold.instances()
        # Importing `datasets` takes longer than all the rest of a run that is wholly cached.
        if predictor.remaining(instances):
            instances = instances_of(job.load())
        path = self.results.unfinished_path(digest(job.system.name, setup.inputs, gold.digest))
        with nullcontext() if setup.may_be_cached else unfinished(path, self.options.cache) as kept:
            output = predictor.predict(instances, progress, self._computing(job), kept)
            record = describe_run(setup, self.runtime.execution, gold, output)
            if output.was_cached:
                record = self.results.as_first_stored(record, gold)
            run = self.results.store(record, gold, output.rows)
        # Importing `evaluate` imports torch, so only a run that has loaded a model waits for it.
        if setup.models and gold.has_answers and not output.was_cached:
            return Success(run, _evaluated(run, job))
        return Success(run, gold.score(run.words), output.was_cached)


def _evaluated(run: StoredRun, job: Job) -> dict[str, float]:
    from lexboard.benchmark.evaluate_metric import LexicalSimplification

    dataset = job.load()
    metrics = LexicalSimplification(keep_in_memory=True).compute(
        predictions=run.words, references=dataset["substitutes"], targets=dataset["target"]
    )
    return run.gold.keep_usable(metrics)
