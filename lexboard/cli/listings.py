"""Commands that list what there is, or download it."""

import textwrap
from typing import Annotated

from typer import Argument, Exit, Option

from lexboard import benchmark
from lexboard.cli import options
from lexboard.cli.output import print_json, say
from lexboard.leaderboard.tables.formats import Table
from lexboard.systems import list_systems
from lexboard.systems.publishing import hint_of, shown
from lexboard.systems.settings import defaults


def systems(plugins: options.Plugins = None, json: options.Json = False) -> None:
    """List the systems, with their languages and settings."""
    listed = [
        (
            system,
            {
                name: shown(name, value, hint_of(system, name))
                for name, value in defaults(system).items()
            },
        )
        for system in list_systems(plugins or ()).values()
    ]
    if json:
        print_json(
            [
                {
                    "name": system.name,
                    "languages": system.languages,
                    "description": system.description(),
                    "settings": settings,
                }
                for system, settings in listed
            ]
        )
        return
    for system, settings in listed:
        print(f"{system.name} ({', '.join(system.languages)})\n    {system.description()}")
        assignments = "  ".join(f"{name}={value}" for name, value in settings.items())
        for line in textwrap.wrap(assignments, 94, break_on_hyphens=False, break_long_words=False):
            print(f"      {line}")


def datasets(plugins: options.Plugins = None) -> None:
    """List the datasets."""
    list_systems(plugins or ())
    rows = [
        [name, " ".join(data.languages), " ".join(data.splits), data.licence, data.credit]
        for name, data in benchmark.DATASETS.items()
    ]
    print(Table(["Dataset", "Languages", "Splits", "Licence", "Credit"], rows).text())


def fetch(
    names: Annotated[list[str] | None, Argument(help="Systems.  [default: as for run]")] = None,
    langs: options.Langs = None,
    models: options.Models = "paper",
    datasets: Annotated[
        list[str] | None,
        Option("--dataset", metavar="NAME", help="Repeatable.  [default: all but multils]"),
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """Download datasets, published results, lexicons and models, for use offline."""
    list_systems(plugins or ())
    errors = benchmark.fetch(names or (), langs or ("en",), models, say, datasets or ())
    for error in errors:
        say(error, style="red")
    raise Exit(1 if errors else 0)
