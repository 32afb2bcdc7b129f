"""Commands that print tables from stored results."""

from typing import Annotated

from typer import Argument, Option

from lexboard import leaderboard
from lexboard.benchmark import load_gold
from lexboard.benchmark.metrics import MAIN_METRIC, OFFICIAL
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.cli import options
from lexboard.cli.output import say


def compare(
    names: Annotated[
        list[str] | None,
        Argument(help="Runs, published systems or prediction files.  [default: all]"),
    ] = None,
    metric: Annotated[str, Option(metavar="NAME", help="The metric to test.")] = MAIN_METRIC,
    form: options.Format = "text",
    gold: options.GoldFile = None,
    dataset: options.Dataset = "tsar2022",
    lang: options.Lang = None,
    split: options.Split = "test",
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Compare on the sample of N instances.")
    ] = None,
    out: options.Out = DEFAULT_FOLDER,
    others: options.Others = None,
) -> None:
    """Compare systems with the first named, with intervals and paired tests."""
    answers = load_gold(gold or dataset, lang, split).sample(limit)
    comparison = leaderboard.compare(names or (), answers, metric, out, others or ())
    for note in comparison.notes:
        say(note, style="yellow")
    print(comparison.table().formatted(form))


def reproduce(
    metrics: Annotated[
        list[str] | None,
        Option("--metric", metavar="NAME", help="Only this metric. Repeatable.  [default: all]"),
    ] = None,
    form: options.Format = "text",
    out: options.Out = DEFAULT_FOLDER,
) -> None:
    """Print each paper's figures beside ours, with the known deviations."""
    reproduction = leaderboard.reproduce(out, metrics or OFFICIAL)
    print(reproduction.figures.formatted(form))
    notes = "\nKnown deviations:\n\n" + "\n".join(f"- {note}" for note in reproduction.notes)
    (print if form in ("text", "markdown") else say)(notes)
