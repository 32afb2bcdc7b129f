"""Commands that take a prediction file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexboard.benchmark import load_gold, score_file
from lexboard.benchmark.metrics import METRICS, OFFICIAL, floored
from lexboard.cli import options
from lexboard.cli.output import print_json, say
from lexboard.leaderboard.formats import Table

File = Annotated[Path, Argument(help="Rows of sentence, target and substitutes, best first.")]
GoldFile = Annotated[
    Path | None, Option(metavar="FILE", help="A gold file, in place of --dataset.")
]


def score(
    file: File,
    gold: GoldFile = None,
    dataset: options.Dataset = "tsar2022",
    lang: options.Lang = "en",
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
            [name, floored(result.metrics[name])] for name in (METRICS if extended else OFFICIAL)
        ]
        print(Table(["Metric", "Score"], rows, f"{len(result.gold.examples)} instances").text())
