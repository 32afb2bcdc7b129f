"""From a name, a file or a table to instances with their answers."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lexboard.benchmark.datasets.catalogue import DATASETS
from lexboard.benchmark.datasets.examples import to_examples
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.datasets.hugging_face import to_dataset
from lexboard.benchmark.datasets.languages import by_language
from lexboard.benchmark.datasets.own_data import OwnData
from lexboard.benchmark.datasets.reading import Row, Source, source_name
from lexboard.benchmark.datasets.reading.plausibility import constant_word_note
from lexboard.benchmark.datasets.spec import Restricted
from lexboard.systems import InputError, Resource, UnavailableError, list_systems
from lexboard.systems.errors import unknown
from lexboard.systems.languages.codes import language_code

if TYPE_CHECKING:
    from datasets import Dataset

ALL = "all"
_DEVELOPMENT_SPLITS = ("dev", "validation", "valid", "trial")
#: With this many rows of several answers and never a repeat, the answers are not votes.
_ROWS_TO_TELL = 10
_LARGEST_DOWNLOAD = 2**24


def load_gold(
    dataset: Source = "tsar2022",
    lang: str | None = None,
    split: str = "test",
    columns: str | None = None,
) -> Gold:
    """One language and split of a registered dataset, a file, a folder, a hub id or a table.

    The language is by default a registered dataset's first, or else the data's own.
    """
    golds = load_golds(dataset, lang or (), split, columns)
    if len(golds) > 1:
        langs = ", ".join(gold.lang for gold in golds)
        raise InputError(f"{source_name(dataset)} is in {langs}. Name one of these with --lang.")
    return golds[0]


def load_dataset(
    dataset: Source = "tsar2022",
    lang: str | None = None,
    split: str = "test",
    columns: str | None = None,
) -> "Dataset":
    """The same as a Hugging Face dataset: id, sentence, target, start, end, lang, substitutes."""
    return to_dataset(load_gold(dataset, lang, split, columns))


def load_golds(
    datasets: Source | Sequence[Source],
    langs: str | Sequence[str] = (),
    split: str | Sequence[str] = "test",
    columns: str | None = None,
) -> list[Gold]:
    """Each of one or several datasets, in those of the languages that it has.

    `split` is one for all, or one for each.
    """
    sources = listed(datasets)
    splits = [split] * len(sources) if isinstance(split, str) else split
    named = [langs] if isinstance(langs, str) else langs
    wanted = [ALL] if ALL in named else list(dict.fromkeys(map(language_code, named)))
    golds: list[Gold] = []
    present: list[str] = []
    for source, own_split in zip(sources, splits, strict=True):
        own_langs, load = _open(source, wanted, own_split, columns)
        chosen = [lang for lang in wanted if lang in own_langs]
        if wanted == [ALL] or not wanted:
            chosen = own_langs[:1] if registered_name(source) and not wanted else own_langs
        if not chosen:
            raise _lacking(source, wanted[0], own_langs)
        golds += map(load, chosen)
        present += own_langs
    for lang in set(wanted) - {ALL, *present}:
        raise _lacking(sources[0], lang, present)
    return [gold for at, gold in enumerate(golds) if gold not in golds[:at]]


def listed(datasets: Source | Sequence[Source]) -> list[Source]:
    """One dataset or several, as a list. A list of records or of cells is one dataset."""
    if not isinstance(datasets, list | tuple):
        return [datasets]
    if not datasets:
        raise InputError("Name at least one dataset.")
    return [datasets] if _is_row(datasets[0]) else list(datasets)


def _is_row(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(isinstance(cell, str) for cell in value)
    return type(value) is dict  # A DatasetDict is a dict too.


def _lacking(source: Source, lang: str, langs: Sequence[str]) -> InputError:
    if name := registered_name(source):
        return unknown(f"language of {name}", lang, langs)
    return InputError(f"{source_name(source)} is in {', '.join(langs)}, not in {lang}.")


def registered_name(source: Source) -> str | None:
    """The name, if it is a dataset's and not a path or a hub id."""
    if not isinstance(source, str):
        return None
    if source not in DATASETS:
        if "/" in source or Path(source).suffix or Path(source).exists():
            return None
        list_systems()  # Loads the installed plug-ins, which may register it.
    if source not in DATASETS:
        error = unknown("dataset", source, DATASETS)
        raise InputError(f"{error} A dataset that a plug-in registers needs --plugin FILE.")
    return source


def splits_of(source: Source) -> list[str]:
    """Empty for a single file or table."""
    name = registered_name(source)
    return DATASETS[name].splits if name else OwnData(source).splits


def development_split(source: Source) -> str | None:
    """The split on which settings are chosen, if the dataset has one."""
    splits = splits_of(source)
    return next((split for split in _DEVELOPMENT_SPLITS if split in splits), None)


def load_for_fitting(
    source: Source, lang: str | None = None, columns: str | None = None
) -> tuple[Gold, Gold]:
    """A dataset's training and development parts. Its own splits are never split again."""
    if not (columns or registered_name(source)) and (known := _as_download(OwnData(source).file)):
        source, lang, _ = known
    splits, dev = splits_of(source), development_split(source)
    if "train" in splits and dev:
        return load_gold(source, lang, "train", columns), load_gold(source, lang, dev, columns)
    if "train" not in splits and len(splits) > 1:
        raise InputError(f"{source_name(source)} is for testing: it has no split `train`.")
    whole = load_gold(source, lang, "train" if "train" in splits else [*splits, "test"][0], columns)
    return whole.part("train"), whole.part("dev")


def _open(
    source: Source, wanted: Sequence[str], split: str, columns: str | None
) -> tuple[list[str], Callable[[str], Gold]]:
    """A dataset's languages, and what loads each."""
    if name := registered_name(source):
        return DATASETS[name].languages, lambda lang: _registered(name, lang, split)
    own = OwnData(source)
    if not columns and (known := _as_download(own.file)):
        name, lang, part = known
        part = split if DATASETS[name].is_one_file else part
        return [lang], lambda _: _registered(name, lang, part, own.file)
    rows, where = own.rows(split, columns), own.file.name if own.file else own.name
    groups, note = by_language(rows, [lang for lang in wanted if lang != ALL], where)

    def load(lang: str) -> Gold:
        blank = Gold(own.name, lang, split if own.splits else "", (), is_own=True, title=own.name)
        return _filled(replace(blank, note=note), groups[lang], where, has_votes=None)

    return list(groups), load


def _as_download(file: Path | None) -> tuple[str, str, str] | None:
    """The dataset, language and split of which a file is the download, byte for byte."""
    with suppress(OSError):  # The reader says what is wrong with it.
        if file and file.is_file() and file.stat().st_size <= _LARGEST_DOWNLOAD:
            content = f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}"
            for name, spec in DATASETS.items():
                for (lang, split), resource in spec.downloads.items():
                    if resource.hash == content:
                        return name, lang, split
    return None


def _registered(name: str, lang: str, split: str, copy: Path | None = None) -> Gold:
    spec = DATASETS[name]
    if (lang, split) not in spec.files:
        raise unknown(f"split of {name}", split, spec.splits)
    source, note = copy or spec.files[lang, split], ""
    if isinstance(source, Restricted):
        try:
            source = source.fetch()
        except UnavailableError as error:
            source, note = spec.downloads[lang, split], str(error)
    source = source() if callable(source) else source
    rows = spec.read(source.fetch() if isinstance(source, Resource) else source)
    rows = [row for row in rows if row.lang in ("", lang)]
    if not spec.loader_name and (answered := [row for row in rows if row.words]):
        left_out, rows = len(rows) - len(answered), answered
        note += f"Rows of {spec.title} without answers, left out: {left_out}." * bool(left_out)
    blank = Gold(name, lang, split, (), note=note, title=spec.title, visibility=spec.visibility)
    gold = _filled(blank, rows, spec.title, spec.has_votes)
    return gold.part(split) if spec.is_one_file and split != "test" else gold


def _filled(blank: Gold, rows: list[Row], where: str, has_votes: bool | None) -> Gold:
    if not rows:
        raise InputError(f"{where} has no rows in {blank.lang}.")
    examples, oddities = to_examples(rows, blank.lang, where)
    if has_votes is None:
        several = [example.answers for example in examples if len(example.answers) > 1]
        repeats = any(len(set(answers)) < len(answers) for answers in several)
        has_votes = not rows[0].is_ranked and (repeats or len(several) < _ROWS_TO_TELL)
    notes = [blank.note, oddities, constant_word_note([row.words for row in rows])]
    if rows[0].extras and not rows[0].words:
        notes.append(
            f"No column of {where} names answers, so there are no scores. If one of "
            f"{', '.join(rows[0].extras)} holds them, pass --columns answers=NAME."
        )
    note = "\n".join(filter(None, notes))
    return replace(blank, examples=examples, has_votes=has_votes, note=note)
