"""Registering a dataset from a plug-in."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from lexboard.benchmark.datasets.catalogue import DATASETS
from lexboard.benchmark.datasets.reading import Source, read_rows
from lexboard.benchmark.datasets.spec import DatasetSpec
from lexboard.systems import InputError
from lexboard.systems.languages.codes import language_code

Loader = TypeVar("Loader", bound=Callable[[str, str], Source])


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
