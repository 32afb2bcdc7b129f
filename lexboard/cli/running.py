"""`lexboard run`."""

import shlex
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from os.path import relpath
from pathlib import Path
from shutil import which
from typing import Annotated

from typer import Argument, Exit, Option

from lexboard import leaderboard
from lexboard.benchmark import ResultsFolder, RunOptions, Success
from lexboard.benchmark.metrics import HEADLINE, MAIN_METRIC, floored
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.cli import options
from lexboard.cli.output import print_json, say
from lexboard.leaderboard.tables.formats import Table, duration


def run(
    systems: Annotated[
        list[str] | None, Argument(help="Systems to run.  [default: all but llm]")
    ] = None,
    dataset: options.Dataset = "tsar2022",
    lang: options.Langs = None,
    split: Annotated[
        str | None, Option(metavar="NAME", help="[default: test; for a sweep, dev or trial]")
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Use a fixed sample of N instances.")
    ] = None,
    fast: options.Fast = False,
    quick: Annotated[bool, Option("--quick", help="Try things out: --fast --limit 30.")] = False,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    backend: Annotated[
        str, Option(metavar="NAME", help="tuned, or minicons for the reference.")
    ] = "tuned",
    models: options.Models = "paper",
    assignments: options.Assignments = None,
    plugins: options.Plugins = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Compute everything afresh.")] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Compute on this Dask cluster.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Compute in N processes on this machine.")
    ] = None,
    out: options.Out = DEFAULT_FOLDER,
    json: options.Json = False,
) -> None:
    """Run systems, score them, log them to MLflow and render the page."""
    from lexboard.cli.progress import TerminalReporter

    request = RunOptions(
        systems=systems or (),
        dataset=dataset,
        langs=lang or (),
        split=split,
        limit=limit,
        fast=fast,
        quick=quick,
        precision=precision,
        device=device,
        backend=backend,
        models=models,
        settings=options.parse_assignments(assignments),
        plugins=plugins or (),
        cache=not no_cache,
        out=out,
        scheduler=scheduler,
        workers=workers,
    )
    # What a plug-in prints is a message, not a result.
    with redirect_stdout(sys.stderr), TerminalReporter() as reporter:
        try:
            report = leaderboard.run(request, reporter)
        except KeyboardInterrupt:
            say("Stopped. Finished runs are kept." + " The same command resumes." * request.cache)
            raise
    if json:
        print_json([success.summary() for success in report.successes])
    else:
        _print_tables(report.successes)
    for failure in report.failures:
        say(f"{'Unavailable' if failure.is_excused else 'Failed'}: {failure.name}", style="red")
    if report.successes:
        _say_where(out)
    raise Exit(0 if report.is_ok else 1)


def _print_tables(successes: list[Success]) -> None:
    by_set = defaultdict(list)
    for success in sorted(successes, key=lambda success: -success.metrics.get(MAIN_METRIC, 0)):
        by_set[success.run.gold].append(success)
    for gold in sorted(by_set, key=lambda gold: gold.name):
        names = gold.usable(HEADLINE)
        rows = [
            [
                each.run.record.label + " (unranked)" * bool(each.run.record.seen_instances),
                *(
                    [floored(each.metrics[name]) for name in names]
                    or [str(each.run.predictions_path)]
                ),
                duration(each.run.record.seconds),
            ]
            for each in by_set[gold]
        ]
        title = f"{gold.name}, {len(gold.examples)} instances"
        print("\n" + Table(["System", *(names or ["Predictions"]), "Time"], rows, title).text())


def _say_where(out: Path) -> None:
    program = Path(sys.argv[0])
    command = ["lexboard" if which("lexboard") else relpath(program), "ui"]
    command += [] if out == DEFAULT_FOLDER else ["--out", str(out)]
    page = ResultsFolder(out).page_path
    say(f"\nPage:   {page}" * page.exists() + f"\nMLflow: {shlex.join(command)}")
