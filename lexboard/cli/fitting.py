"""`lexboard fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.cli import options
from lexboard.cli.output import say
from lexboard.leaderboard.tables.formats import Table
from lexboard.systems import Execution, InputError, list_systems


def fit(
    weights: Annotated[Path, Argument(help="The JSON file to write the weights to.")],
    system: Annotated[str, Option(metavar="NAME", help="fusion or fusion+fewshot.")] = "fusion",
    datasets: Annotated[
        list[str] | None,
        Option(
            "--dataset",
            metavar="NAME",
            help="A dataset or gold file. Repeatable.  [default: lexmturk, easier, simplex-pb]",
        ),
    ] = None,
    lang: options.Lang = None,
    columns: options.Columns = None,
    plugins: options.Plugins = None,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="The most training instances per dataset.")
    ] = 450,
    fast: options.Fast = False,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    out: options.Out = DEFAULT_FOLDER,
) -> None:
    """Fit a system's ranker, and print an ablation on the development data."""
    from lexboard.benchmark import fitting
    from lexboard.cli.progress import TerminalReporter
    from lexboard.systems.builtin.fusion.weights import Weights

    if weights.exists():
        try:
            Weights.read(weights)
        except InputError as error:
            raise InputError(f"{error} It is not overwritten: name another file.") from error
    list_systems(plugins or ())
    request = fitting.FitOptions(
        system=system,
        datasets=datasets or fitting.DEFAULT_DATASETS,
        lang=lang,
        columns=columns,
        limit=limit,
        execution=Execution(device=device, fast=fast),
        settings=options.parse_assignments(assignments),
        out=out,
    )
    with TerminalReporter() as bar:
        result = fitting.fit(
            request, lambda gold, left: bar.show(gold.name, len(gold.examples), left)
        )
    result.weights.write(weights)
    rows = [
        [f"without {group}" if group else "all", *(f"{score:.3f}" for score in scores.values())]
        for group, scores in result.ablation.items()
    ]
    print(Table(["Features", *result.ablation[""]], rows, "ACC@1 on the development data").text())
    say(f"Use them with: lexboard run {system} --set weights={weights}")
