"""The datasets that have a name: built in, or registered by a plug-in."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from lexboard.benchmark.datasets.gold import Visibility
from lexboard.benchmark.datasets.reading import Row, Source, read_rows
from lexboard.systems import InputError, Resource
from lexboard.systems.languages.codes import language_code

Loader = TypeVar("Loader", bound=Callable[[str, str], Source])


@dataclass(frozen=True)
class Restricted:
    """A file that needs permission, and the public one that is used without it."""

    fetch: Callable[[], Path]
    public: Resource


@dataclass(frozen=True)
class DatasetSpec:
    """A dataset's credit, and where each language and split comes from."""

    title: str
    credit: str
    licence: str
    url: str
    files: Mapping[tuple[str, str], Resource | Path | Restricted | Callable[[], Source]]
    read: Callable[[Source], list[Row]] = read_rows
    #: None if it has to be told from the answers.
    has_votes: bool | None = True
    visibility: Visibility = "public"
    #: Whether it is one file, from which `train` and `dev` are drawn.
    is_one_file: bool = False
    #: The function that a plug-in registered.
    loader_name: str = ""

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(lang for lang, _ in self.files))

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(split for _, split in self.files))

    @property
    def downloads(self) -> dict[tuple[str, str], Resource]:
        """The public files, by language and split."""
        files = {k: f.public if isinstance(f, Restricted) else f for k, f in self.files.items()}
        return {part: file for part, file in files.items() if isinstance(file, Resource)}


DATASETS: dict[str, DatasetSpec] = {}


def register_dataset(
    name: str,
    *,
    languages: Sequence[str] = ("en",),
    splits: Sequence[str] = ("test",),
    columns: str | None = None,
    credit: str = "",
    licence: str = "",
    url: str = "",
    public: bool = False,
) -> Callable[[Loader], Loader]:
    """A decorator for a function that takes a language and a split, and returns their rows.

    It may return a file's path, a `Resource`, a DataFrame, a `Dataset` or a list of records. The
    site shows the sentences and answers only of a `public` dataset.
    """
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w+-]{0,79}", name)):
        raise InputError(
            f'@register_dataset needs a name of up to 80 letters, digits and "_+-", not {name!r}.'
        )
    if isinstance(languages, str) or isinstance(splits, str) or not (languages and splits):
        raise InputError(f"In '{name}', languages and splits must be tuples, such as ('en',).")

    def add(load: Loader) -> Loader:
        origin = f"{load.__module__}.{load.__qualname__}"
        if name in DATASETS and DATASETS[name].loader_name != origin:
            raise InputError(f"Two datasets are named '{name}'. Rename one.")
        DATASETS[name] = DatasetSpec(
            name,
            credit,
            licence,
            url,
            {
                (language_code(lang), split): partial(load, lang, split)
                for lang in languages
                for split in splits
            },
            partial(read_rows, columns=columns),
            has_votes=None,
            visibility="public" if public else "private",
            loader_name=origin,
        )
        return load

    return add
