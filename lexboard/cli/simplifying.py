"""`lexboard simplify`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from lexboard.benchmark.metrics import MAX_CANDIDATES
from lexboard.cli import options
from lexboard.cli.output import print_json, say
from lexboard.leaderboard.tables.formats import Table
from lexboard.systems import Candidate, Execution, Instance, Simplifier
from lexboard.systems.simplify import DEFAULT_SYSTEM


def simplify(
    sentence: Annotated[str, Argument(help="The sentence, in quotation marks.")],
    word: Annotated[str, Argument(help="The hard word in it.")],
    system: Annotated[str, Option(metavar="NAME", help="See `lexboard systems`.")] = DEFAULT_SYSTEM,
    lang: Annotated[str, Option(metavar="LANG", help="en, es or pt.")] = "en",
    explain: Annotated[
        bool, Option("--explain", help="Show the whole pool, with sources and scores.")
    ] = False,
    fast: options.Fast = False,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
    models: options.Models = "paper",
    assignments: options.Assignments = None,
    plugins: options.Plugins = None,
    json: options.Json = False,
) -> None:
    """Print simpler substitutes for one word, best first."""
    with redirect_stdout(sys.stderr):
        Instance.locate(sentence, word, lang)
        simplifier = Simplifier(
            system,
            lang,
            settings=options.parse_assignments(assignments),
            execution=Execution(device=device, fast=fast, models=models, precision=precision),
            plugins=plugins or (),
        )
        pool = simplifier(sentence, word)
    offered = [candidate for candidate in pool if candidate.offered][:MAX_CANDIDATES]
    if json:
        print_json([asdict(candidate) for candidate in (pool if explain else offered)])
    elif not offered:
        say(f"{system} has no substitute for '{word}'.")
    elif explain:
        print(_explanation(pool, offered).text())
    else:
        print("\n".join(candidate.word for candidate in offered))


def _explanation(pool: list[Candidate], offered: list[Candidate]) -> Table:
    names = list(dict.fromkeys(name for candidate in pool for name in candidate.scores))
    rows = [
        [
            str(offered.index(candidate) + 1) if candidate in offered else "",
            candidate.word,
            ", ".join(candidate.sources),
            *(f"{candidate.scores[n]:.3f}" if n in candidate.scores else "" for n in names),
        ]
        for candidate in pool
    ]
    return Table(["Rank", "Substitute", "Sources", *names], rows)
