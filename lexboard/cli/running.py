"""`lexboard run`."""

import shlex
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from dataclasses import replace
from os.path import relpath
from pathlib import Path
from shutil import which
from typing import Annotated

from typer import Argument, Exit, Option

from lexboard import leaderboard
from lexboard.benchmark import ResultsFolder, RunOptions, Success
from lexboard.benchmark.datasets.gold import MATCHES
from lexboard.benchmark.metrics import HEADLINE, MAIN_METRIC, floored
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.benchmark.scoring import misread_warning
from lexboard.cli import options
from lexboard.cli.output import print_json, say
from lexboard.leaderboard.tables.formats import Table, duration
from lexboard.systems.errors import unknown


def run(
    systems: Annotated[
        list[str] | None,
        Argument(
            help="Systems, stored or published runs, or prediction files.  "
            "[default: all systems that need no endpoint or large download]"
        ),
    ] = None,
    datasets: options.Datasets = None,
    columns: options.Columns = None,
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
    no_cache: Annotated[
        bool, Option("--no-cache", help="Compute afresh, replacing what is cached.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Compute on this Dask cluster.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Compute in N processes on this machine.")
    ] = None,
    out: options.Out = DEFAULT_FOLDER,
    match: options.Match = "exact",
    json: options.Json = False,
) -> None:
    """Run systems, score them, log them to MLflow and render the page."""
    from lexboard.cli.progress import TerminalReporter

    if match not in MATCHES:
        raise unknown("way to match", match, MATCHES)
    request = RunOptions(
        systems=systems or (),
        dataset=datasets or "tsar2022",
        columns=columns,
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
    successes = [_matched_by(match, success) for success in report.successes]
    if json:
        print_json([success.summary() | {"match": match} for success in successes])
    else:
        _print_tables(successes)
    for warning in _misread_warnings(successes):
        say(warning, style="yellow")
    for failure in report.failures:
        say(f"{'Unavailable' if failure.is_excused else 'Failed'}: {failure.name}", style="red")
    if report.successes:
        _say_where(out)
    raise Exit(0 if report.is_ok else 1)


def _matched_by(match: str, success: Success) -> Success:
    """Only what is printed changes: the site and MLflow always have exact scores."""
    if match == success.run.gold.match:
        return success
    run = replace(success.run, gold=success.run.gold.matched_by(match))
    return replace(success, run=run, metrics=run.gold.score(run.words))


def _misread_warnings(successes: list[Success]) -> list[str]:
    """One for each set on which even the best system gets next to nothing right."""
    ranked = sorted(successes, key=lambda success: success.metrics.get("Potential@10", 0))
    best = {success.run.gold.digest: success for success in ranked}.values()
    return list(filter(None, (misread_warning(s.run.gold, s.run.words, s.metrics) for s in best)))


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
        title += f", {gold.match_label}" * bool(gold.match_label)
        print("\n" + Table(["System", *(names or ["Predictions"]), "Time"], rows, title).text())


def _say_where(out: Path) -> None:
    program = Path(sys.argv[0])
    command = ["lexboard" if which("lexboard") else relpath(program), "ui"]
    command += [] if out == DEFAULT_FOLDER else ["--out", str(out)]
    page = ResultsFolder(out).page_path
    say(f"\nPage:   {page}" * page.exists() + f"\nMLflow: {shlex.join(command)}")
