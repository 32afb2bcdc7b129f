"""Results go to standard output and messages to standard error. No text is taken for markup."""

import json
from functools import cache
from typing import TYPE_CHECKING

from typer import Exit

from lexboard.benchmark import Failure

if TYPE_CHECKING:
    from rich.console import Console


@cache
def messages() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str, style: str | None = None) -> None:
    messages().print(message, style=style)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def exit_on(failure: Failure | None) -> None:
    if failure:
        say(f"{failure.name} failed: {failure.reason}", style="red")
        raise Exit(1)
