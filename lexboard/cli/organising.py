"""Commands for a leaderboard that is kept in a git repository."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from lexboard.benchmark.datasets import load_golds
from lexboard.benchmark.datasets.loading import registered_name
from lexboard.cli import options
from lexboard.cli.output import say
from lexboard.leaderboard.repository import building, checking, starting
from lexboard.leaderboard.repository.configuration import CONFIGURATION
from lexboard.leaderboard.repository.untrusted import printable
from lexboard.systems import list_systems

Folder = Annotated[Path, Argument(metavar="DIR", help="The leaderboard's repository.")]


def init(
    folder: Folder,
    datasets: Annotated[
        list[str] | None,
        Option(
            "--dataset",
            metavar="NAME",
            help="A gold file or a registered dataset. Repeatable.  [default: sample]",
        ),
    ] = None,
    title: Annotated[str, Option(help="The site's title.  [default: the folder's name]")] = "",
    hidden: Annotated[
        bool, Option("--hidden/--public", help="Whether the gold stays out of git and the site.")
    ] = True,
    langs: options.Langs = None,
    split: options.Split = "test",
    columns: options.Columns = None,
    plugins: options.Plugins = None,
) -> None:
    """Start a leaderboard that takes submissions as pull requests."""
    _load(plugins)
    for path in starting.init(
        folder,
        datasets or ["sample"],
        title=title,
        langs=langs or (),
        split=split,
        columns=columns,
        hidden_gold=hidden,
    ):
        print(path)
    say(f"Next, edit {folder / CONFIGURATION}, and run `lexboard build {folder}`.")


def build(folder: Folder = Path(), plugins: options.Plugins = None) -> None:
    """Score a repository's submissions, and write DIR/site."""
    _load(plugins)
    report = building.build(folder)
    for problem in report.problems:
        say(str(problem), style="yellow")
    for board in report.boards:
        changed = f" Its gold changed on {board.gold_changed}." * bool(board.gold_changed)
        say(f"{board.title}: {len(board.entries)} run{'s' * (len(board.entries) != 1)}.{changed}")
    print(report.page)


def check(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Prediction files.")],
    datasets: Annotated[
        list[str] | None,
        Option(
            "--dataset",
            metavar="SENTENCES",
            help="The test set, which needs no answers. Repeatable.  "
            f"[default: those of ./{CONFIGURATION}]",
        ),
    ] = None,
    langs: options.Langs = None,
    split: options.Split = "test",
    columns: options.Columns = None,
    prediction_columns: options.PredictionColumns = None,
    plugins: options.Plugins = None,
) -> None:
    """List the missing, unknown and repeated rows of prediction files."""
    _load(plugins)
    sentences = [
        gold
        for name in datasets or ()
        for gold in load_golds(name, langs or ["all"] * bool(registered_name(name)), split, columns)
    ]
    report = checking.check(files, sentences or None, columns=prediction_columns)
    for problem in report.problems:
        print(problem)
    for file, names in report.sets.items():
        if all(problem.file != file for problem in report.problems):
            print(printable(f"{file}: One row for each instance of {', '.join(names)}."))
    raise Exit(0 if report.is_ok else 1)


def _load(plugins: list[Path] | None) -> None:
    """A plug-in may register datasets."""
    if plugins:
        list_systems(plugins)
