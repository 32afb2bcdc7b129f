"""Commands that take a prediction file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexboard import leaderboard
from lexboard.benchmark import ResultsFolder, load_gold, score_file
from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.metrics import MAIN_METRIC, METRICS, OFFICIAL, floored
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.cli import options
from lexboard.cli.output import exit_on, print_json, say
from lexboard.leaderboard.pipeline import Receipt
from lexboard.leaderboard.tables.formats import Table, interval, p_value
from lexboard.systems import list_systems

File = Annotated[Path, Argument(help="Rows of sentence, target and substitutes, best first.")]


def _load_gold(
    source: Path | str,
    lang: str | None,
    split: str,
    columns: str | None,
    plugins: list[Path] | None,
) -> Gold:
    """Plug-ins may register datasets."""
    if plugins:
        list_systems(plugins)
    return load_gold(source, lang, split, columns)


def score(
    file: File,
    gold: options.GoldFile = None,
    dataset: options.Dataset = "tsar2022",
    lang: options.Lang = None,
    split: options.Split = "test",
    columns: options.Columns = None,
    plugins: options.Plugins = None,
    prediction_columns: options.PredictionColumns = None,
    match: options.Match = "exact",
    extended: Annotated[bool, Option("--extended", help="Print every metric.")] = False,
    json: options.Json = False,
) -> None:
    """Score a prediction file, and store nothing."""
    answers = _load_gold(gold or dataset, lang, split, columns, plugins).matched_by(match)
    result = score_file(file, answers, prediction_columns)
    for note in result.notes():
        say(note, style="yellow")
    if json:
        print_json(result.summary())
    else:
        rows = [
            [name, floored(result.metrics[name])]
            for name in result.gold.usable(METRICS if extended else OFFICIAL)
        ]
        title = ", ".join(filter(None, [f"{len(answers.examples)} instances", answers.match_label]))
        print(Table(["Metric", "Score"], rows, title).text())


def submit(
    file: File,
    name: Annotated[str, Option(help="The name on the leaderboard.")],
    team: Annotated[str | None, Option(help="Who made it.")] = None,
    description: Annotated[str | None, Option(help="What it is.")] = None,
    link: Annotated[str | None, Option(metavar="URL", help="Its paper or code.")] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace a submission of this name, and keep its details.")
    ] = False,
    gold: options.GoldFile = None,
    dataset: options.Dataset = "tsar2022",
    lang: options.Lang = None,
    split: options.Split = "test",
    columns: options.Columns = None,
    plugins: options.Plugins = None,
    prediction_columns: options.PredictionColumns = None,
    out: options.Out = DEFAULT_FOLDER,
) -> None:
    """Put a prediction file on the leaderboard and in MLflow."""
    details = leaderboard.Details(name, team, description, link)
    answers = _load_gold(gold or dataset, lang, split, columns, plugins)
    receipt = leaderboard.submit(file, details, answers, out, replace, prediction_columns)
    for note in (*receipt.notes, *receipt.warnings):
        say(note, style="yellow")
    _print_place(receipt)
    say(f"Page: {ResultsFolder(out).page_path}")
    exit_on(receipt.failure)


def _print_place(receipt: Receipt) -> None:
    own, standings = receipt.standing, receipt.standings
    print(
        f"{own.entry.record.system}: {MAIN_METRIC} {floored(own.entry.metrics[MAIN_METRIC])} "
        f"(95% interval {interval(own.intervals[MAIN_METRIC])}), {receipt.place}"
    )
    rival = next((s.entry for s in standings if s.entry.name in own.p_values), None)
    if rival and not receipt.warnings:
        print(
            f"Best other system with predictions: {rival.name}, "
            f"{floored(rival.metrics[MAIN_METRIC])}, p = {p_value(own.p_values[rival.name])} (Holm)"
        )


def remove(
    name: Annotated[str, Argument(help="The row's name, as the leaderboard shows it.")],
    gold: options.GoldFile = None,
    dataset: options.Dataset = "tsar2022",
    lang: options.Lang = None,
    split: options.Split = "test",
    columns: options.Columns = None,
    plugins: options.Plugins = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="It was run on a sample of N instances.")
    ] = None,
    out: options.Out = DEFAULT_FOLDER,
) -> None:
    """Delete a stored run or a submission, and take it off the leaderboard."""
    answers = _load_gold(gold or dataset, lang, split, columns, plugins).sample(limit)
    failure = leaderboard.remove(name, answers, out)
    say(f"Removed '{name}'.")
    exit_on(failure)
