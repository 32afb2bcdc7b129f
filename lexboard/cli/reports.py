"""Commands that print tables from stored results."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexboard import leaderboard
from lexboard.benchmark.datasets import load_golds
from lexboard.benchmark.metrics import MAIN_METRIC, OFFICIAL
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.cli import options
from lexboard.cli.output import say
from lexboard.systems import InputError, list_systems


def compare(
    names: Annotated[
        list[str] | None,
        Argument(help="Runs, published systems or prediction files.  [default: all]"),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", metavar="NAME", help=f"Repeatable.  [default: {MAIN_METRIC}]"),
    ] = None,
    match: options.Match = "exact",
    form: options.Format = "text",
    golds: Annotated[
        list[Path] | None, Option("--gold", metavar="FILE", help="A gold file. Repeatable.")
    ] = None,
    datasets: options.Datasets = None,
    langs: options.Langs = None,
    split: options.Split = "test",
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Compare on the sample of N instances.")
    ] = None,
    by: Annotated[
        str | None,
        Option(metavar="NAME", help="Slice by pos, frequency, length, agreement or a column."),
    ] = None,
    misses: Annotated[bool, Option("--misses", help="Count the kinds of misses.")] = False,
    instances: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write a row per system and instance: CSV, TSV, JSON or JSONL."
        ),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Write a figure: PDF, SVG or PNG.")
    ] = None,
    kind: Annotated[
        str | None,
        Option(
            "--plot-kind",
            metavar="NAME",
            help="scores, potential, time, sweep or sweep:SETTING.  [default: scores]",
        ),
    ] = None,
    columns: options.Columns = None,
    prediction_columns: options.PredictionColumns = None,
    plugins: options.Plugins = None,
    out: options.Out = DEFAULT_FOLDER,
    others: options.Others = None,
) -> None:
    """Compare systems with the first named, with intervals and paired tests."""
    if kind and not plot:
        raise InputError("--plot-kind needs --plot FILE.")
    kind, _, setting = (kind or "scores").partition(":")
    sources = [*(datasets or ()), *(golds or ())] or ["tsar2022"]
    if plugins:
        list_systems(plugins)
    answers = [gold.sample(limit) for gold in load_golds(sources, langs or (), split, columns)]
    whole = leaderboard.compare(
        names or (),
        answers,
        metrics or (),
        out,
        others or (),
        match=match,
        prediction_columns=prediction_columns,
        every_run=kind == "sweep",
    )
    comparison = whole.by(by) if by else whole
    text = (comparison.miss_table() if misses else comparison.table()).formatted(form)
    if plot:
        comparison.plot(plot, kind=kind, setting=setting or None)
    if instances:
        whole.save_instances(instances)
    for note in comparison.notes:
        say(note, style="yellow")
    print(text)


def reproduce(
    metrics: Annotated[
        list[str] | None,
        Option("--metric", metavar="NAME", help="Only this metric. Repeatable.  [default: all]"),
    ] = None,
    form: options.Format = "text",
    out: options.Out = DEFAULT_FOLDER,
) -> None:
    """Print each paper's scores, official ranks and counts beside ours, and the deviations."""
    reproduction = leaderboard.reproduce(out, metrics or OFFICIAL)
    print(reproduction.figures.formatted(form))
    # Standard output holds one table in the forms that programs read.
    show, plain = (print, form) if form in ("text", "markdown") else (say, "text")
    for table in (reproduction.ranks, reproduction.parts_of_speech):
        show(f"\n{table.formatted(plain)}")
    show("\nKnown deviations:\n\n" + "\n".join(f"- {note}" for note in reproduction.notes))
