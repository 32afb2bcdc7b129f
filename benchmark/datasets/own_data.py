"""A user's own dataset: a file, or anything that Hugging Face `datasets` loads."""

import re
from pathlib import Path

from lexboard.benchmark.datasets.gold import Gold, to_examples
from lexboard.benchmark.datasets.reading import Row, read_rows
from lexboard.benchmark.datasets.reading.records import record_row
from lexboard.systems import InputError

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(:.+)?")
_FILE_SUFFIXES = (".tsv", ".csv", ".txt", ".json", ".jsonl")
#: With this many rows of several answers and never a repeat, the answers are not votes.
_ROWS_TO_TELL = 10


def load_own(source: str | Path, lang: str | None, split: str) -> Gold:
    """A file, a dataset's folder, or a hub id with an optional `:CONFIG`."""
    path = Path(source).expanduser()
    is_hub_id = isinstance(source, str) and _HUB_ID.fullmatch(source) and not path.exists()
    if path.is_dir():
        name, rows = path.resolve().name, _dataset_rows(str(path), None, split)
    elif is_hub_id and path.suffix not in _FILE_SUFFIXES:
        repository, _, config = str(source).partition(":")
        name, rows = str(source), _dataset_rows(repository, config or None, split)
    else:
        name, split, rows = path.stem, "", read_rows(path)
    named = list(dict.fromkeys(row.lang for row in rows if row.lang))
    if named and not (lang in named if lang else len(named) == 1):
        raise InputError(f"{source} is in {', '.join(named)}. Name one of these with --lang.")
    lang = lang or next(iter(named), "en")
    examples = to_examples([row for row in rows if row.lang in ("", lang)], source)
    several = [example.answers for example in examples if len(example.answers) > 1]
    has_votes = len(several) < _ROWS_TO_TELL or any(len(set(a)) < len(a) for a in several)
    return Gold(name, lang, split, examples, is_own=True, has_votes=has_votes)


def _dataset_rows(repository: str, config: str | None, split: str) -> list[Row]:
    import datasets

    try:
        dataset = datasets.load_dataset(repository, config, split=split)
        rows = [record_row(line, record) for line, record in enumerate(dataset, start=1)]
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise InputError(f"Cannot load the dataset {repository}: {error}") from error
    if not rows:
        raise InputError(f"The dataset {repository} has no rows in its split '{split}'.")
    return rows
