"""The commands, and the exit status for each kind of error."""

import sys

import typer

from lexboard.cli import browsing, fitting, listings, reports, running, scoring, simplifying
from lexboard.cli.output import say
from lexboard.systems import InputError, LexboardError

app = typer.Typer(
    help="A benchmark harness and leaderboard for lexical simplification.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    running.run,
    scoring.score,
    scoring.submit,
    scoring.remove,
    reports.compare,
    reports.reproduce,
    browsing.render,
    browsing.ui,
    browsing.sync,
    simplifying.simplify,
    fitting.fit,
    listings.systems,
    listings.datasets,
    listings.fetch,
):
    app.command()(command)


def invoke() -> None:
    """Exit with 0 when done, 1 if something failed, and 2 for wrong usage or input."""
    try:
        app()
    except (LexboardError, OSError) as error:
        say(f"Error: {error}", style="red")
        sys.exit(2 if isinstance(error, InputError) else 1)
