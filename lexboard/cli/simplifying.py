"""`lexboard simplify`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexboard.benchmark.datasets.languages import by_language
from lexboard.benchmark.datasets.reading import Row, read_rows
from lexboard.benchmark.metrics import MAX_CANDIDATES
from lexboard.cli import options
from lexboard.cli.output import print_json, say
from lexboard.leaderboard.tables.formats import Table
from lexboard.systems import Candidate, Execution, InputError, Instance, Simplifier
from lexboard.systems.engine.files import STANDARD_INPUT
from lexboard.systems.instances import check_size
from lexboard.systems.languages.codes import language_code
from lexboard.systems.locating import find_target
from lexboard.systems.simplify import DEFAULT_SYSTEM


def simplify(
    sentence: Annotated[str, Argument(help="The sentence, in quotation marks.")] = "",
    word: Annotated[str, Argument(help="The hard word in it.")] = "",
    occurrence: Annotated[
        int | None, Option(min=1, metavar="N", help="Which of the word's occurrences is meant.")
    ] = None,
    file: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Rows of sentence and word, in their place. - is standard input."
        ),
    ] = None,
    columns: options.Columns = None,
    system: Annotated[str, Option(metavar="NAME", help="See `lexboard systems`.")] = DEFAULT_SYSTEM,
    lang: Annotated[
        str | None, Option(metavar="LANG", help="A language code.  [default: told from the text]")
    ] = None,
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
    """Print simpler substitutes for a word, best first, or for each row of a file."""
    if bool(file) == bool(sentence) or bool(sentence) != bool(word):
        raise InputError("Give either a sentence and a word, or --file.")
    rows = [Row(1, sentence, word, [])]
    if file:
        rows = read_rows(STANDARD_INPUT if str(file) == "-" else file, columns)
    code = _language(rows, lang, str(file or "The sentence"))
    instances = [
        _instance(row, code, file) if file else Instance.locate(sentence, word, code, occurrence)
        for row in rows
    ]
    with redirect_stdout(sys.stderr):
        pools = Simplifier(
            system,
            code,
            settings=options.parse_assignments(assignments),
            execution=Execution(device=device, fast=fast, models=models, precision=precision),
            plugins=plugins or (),
        ).many(instances)
    if json:
        found = [[asdict(c) for c in (pool if explain else _offered(pool))] for pool in pools]
        print_json(found if file else found[0])
        return
    for row, pool in zip(rows, pools, strict=True):
        words = [candidate.word for candidate in _offered(pool)]
        if file and not explain:
            print("\t".join([row.sentence, row.target, *words]))
        elif not words:
            say(f"{system} has no substitute for '{row.target}'.")
        else:
            print(
                _explanation(pool, f"For '{row.target}'" * bool(file)).text()
                if explain
                else "\n".join(words)
            )


def _language(rows: list[Row], lang: str | None, source: str) -> str:
    groups, note = by_language(rows, [language_code(lang)] if lang else [], source)
    if len(groups) > 1 or (lang and language_code(lang) not in groups):
        raise InputError(f"{source} is in {', '.join(groups)}. Give one language at a time.")
    if note:
        say(note, style="yellow")
    return next(iter(groups))


def _instance(row: Row, lang: str, file: Path) -> Instance:
    check_size(row.sentence, row.target)
    if not (span := find_target(row.sentence, row.target, lang, row.hint)):
        say(f"{file}, line {row.line}: the word is not in the sentence.", style="yellow")
    return Instance.at(row.sentence, row.target, span, lang)


def _offered(pool: list[Candidate]) -> list[Candidate]:
    return [candidate for candidate in pool if candidate.offered][:MAX_CANDIDATES]


def _explanation(pool: list[Candidate], title: str) -> Table:
    offered = _offered(pool)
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
    return Table(["Rank", "Substitute", "Sources", *names], rows, title)
