"""Commands that take a prediction file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexboard import leaderboard
from lexboard.benchmark import ResultsFolder, load_gold, score_file
from lexboard.benchmark.metrics import MAIN_METRIC, METRICS, OFFICIAL, floored
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.cli import options
from lexboard.cli.output import exit_on, print_json, say
from lexboard.leaderboard.pipeline import Receipt
from lexboard.leaderboard.tables.formats import Table, interval, p_value

File = Annotated[Path, Argument(help="Rows of sentence, target and substitutes, best first.")]


def score(
    file: File,
    gold: options.GoldFile = None,
    dataset: options.Dataset = "tsar2022",
    lang: options.Lang = None,
    split: options.Split = "test",
    extended: Annotated[bool, Option("--extended", help="Print every metric.")] = False,
    json: options.Json = False,
) -> None:
    """Score a prediction file, and store nothing."""
    result = score_file(file, load_gold(gold or dataset, lang, split))
    for note in result.notes():
        say(note, style="yellow")
    if json:
        print_json(result.summary())
    else:
        rows = [
            [name, floored(result.metrics[name])]
            for name in result.gold.usable(METRICS if extended else OFFICIAL)
        ]
        print(Table(["Metric", "Score"], rows, f"{len(result.gold.examples)} instances").text())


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
    out: options.Out = DEFAULT_FOLDER,
) -> None:
    """Put a prediction file on the leaderboard and in MLflow."""
    details = leaderboard.Details(name, team, description, link)
    answers = load_gold(gold or dataset, lang, split)
    receipt = leaderboard.submit(file, details, answers, out, replace)
    for note in (*receipt.scored.notes(), *receipt.warnings):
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
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="It was run on a sample of N instances.")
    ] = None,
    out: options.Out = DEFAULT_FOLDER,
) -> None:
    """Delete a stored run or a submission, and take it off the leaderboard."""
    failure = leaderboard.remove(name, load_gold(gold or dataset, lang, split).sample(limit), out)
    say(f"Removed '{name}'.")
    exit_on(failure)
