"""The options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from lexboard.systems import InputError

Dataset = Annotated[
    str, Option(metavar="NAME", help="A registered dataset, a gold file, a folder or a hub id.")
]
Datasets = Annotated[
    list[str] | None,
    Option(
        "--dataset",
        metavar="NAME",
        help="A registered dataset, a gold file, a folder or a hub id. Repeatable.  "
        "[default: tsar2022]",
    ),
]
Columns = Annotated[
    str | None,
    Option(
        metavar="NAMES",
        help="The columns of your own dataset, such as id,sentence,target,answers or "
        "sentence=Text,target=Word.",
    ),
]
PredictionColumns = Annotated[
    str | None, Option(metavar="NAMES", help="Like --columns, for the file of predictions.")
]
Match = Annotated[
    str, Option(metavar="HOW", help="exact, or lemma to ignore inflection and letter case.")
]
GoldFile = Annotated[
    Path | None, Option("--gold", metavar="FILE", help="A gold file, in place of --dataset.")
]
Format = Annotated[
    str, Option("--format", metavar="NAME", help="text, markdown, csv, json or latex.")
]
Lang = Annotated[
    str | None, Option(metavar="LANG", help="A language code.  [default: the dataset's own]")
]
Langs = Annotated[
    list[str] | None,
    Option("--lang", metavar="LANG", help="A language code, or all. Repeatable."),
]
Split = Annotated[str, Option(metavar="NAME", help="The dataset's split, such as test or trial.")]
Out = Annotated[Path, Option(metavar="DIR", help="The results folder.")]
Others = Annotated[
    list[Path] | None,
    Option("--from", metavar="DIR", help="Another results folder to read too. Repeatable."),
]
Json = Annotated[bool, Option("--json", help="Print JSON, unrounded.")]
Plugins = Annotated[
    list[Path] | None,
    Option(
        "--plugin",
        metavar="FILE",
        help="A Python file that registers systems or datasets. Repeatable.",
    ),
]
Assignments = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a setting, or SYSTEM.KEY for one system. In `run`, KEY=A,B,C is a sweep.",
    ),
]
Fast = Annotated[bool, Option("--fast", help="Reduced precision, and a quick estimate of PLL.")]
Precision = Annotated[
    str,
    Option(
        metavar="TYPE",
        help="float32, bfloat16 or int8. auto is reduced with --fast and for large models.",
    ),
]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
Models = Annotated[
    str,
    Option(metavar="SET", help="paper, or multilingual for stand-ins in Spanish and Portuguese."),
]


def parse_assignments(assignments: Sequence[str] | None) -> dict[str, str]:
    """The values of `--set` by key."""
    settings: dict[str, str] = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as candidates=20, not '{assignment}'.")
        key, value = key.strip(), value.strip()
        if settings.setdefault(key, value) != value:
            raise InputError(f"--set {key} is given twice. In `run`, {key}=A,B tries both values.")
    return settings
