"""The commands, and the exit status for each kind of error."""

import sys
from copy import copy
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from lexboard.cli import (
    browsing,
    fitting,
    listings,
    organising,
    reports,
    running,
    scoring,
    simplifying,
)
from lexboard.cli.output import say
from lexboard.systems import InputError, LexboardError


class _Command(TyperCommand):
    """Refuses an option that takes one value and is given several. The parser keeps the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        collecting = copy(self)
        collecting.params = list(map(copy, self.params))
        single = [p for p in collecting.params if isinstance(p, TyperOption) and not p.multiple]
        for option in single:
            option.multiple = True
        given, _, _ = collecting.make_parser(ctx).parse_args(list(args))
        for option in single:
            if len(values := dict.fromkeys(given.get(option.name or "", ()))) > 1:
                if option.secondary_opts:
                    ctx.fail(f"Give {option.opts[0]} or {option.secondary_opts[0]}, not both.")
                listed = " and ".join(map(repr, values))
                ctx.fail(f"{option.opts[0]} takes one value in `{self.name}`, but got {listed}.")
        return super().parse_args(ctx, args)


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
    organising.init,
    organising.build,
    organising.check,
    simplifying.simplify,
    fitting.fit,
    listings.systems,
    listings.datasets,
    listings.fetch,
):
    app.command(cls=_Command)(command)


def invoke() -> None:
    """Exit with 0 when done, 1 if something failed, and 2 for wrong usage or input."""
    try:
        app()
    except (LexboardError, OSError) as error:
        say(f"Error: {error}", style="red")
        sys.exit(2 if isinstance(error, InputError) else 1)
