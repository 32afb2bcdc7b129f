"""Downloading everything ahead of time, for use offline."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from lexboard.benchmark.datasets import DATASETS
from lexboard.benchmark.datasets.loading import ALL
from lexboard.benchmark.datasets.spec import Restricted
from lexboard.benchmark.published.official import published_files
from lexboard.systems import Execution, LexboardError, Model
from lexboard.systems.errors import unknown
from lexboard.systems.languages.codes import language_code
from lexboard.systems.registry import find_systems
from lexboard.systems.settings import defaults

Downloads = Iterator[tuple[str, Callable[[], object]]]


def fetch(
    systems: Sequence[str] = (),
    langs: Sequence[str] = ("en",),
    models: str = "paper",
    on_start: Callable[[str], None] = lambda _: None,
    datasets: Sequence[str] = (),
) -> list[str]:
    """Download datasets, published results, and the systems' lexicons and models.

    With no datasets named, it takes the public ones. It returns what went wrong.
    """
    for name in set(datasets) - set(DATASETS):
        raise unknown("dataset", name, DATASETS)
    datasets = datasets or [name for name, spec in DATASETS.items() if spec.visibility == "public"]
    if ALL in langs:
        langs = [lang for name in datasets for lang, _ in DATASETS[name].downloads]
    multilingual = Execution(models=models).models == "multilingual"
    downloads: dict[str, Callable[[], object]] = {}
    for lang in map(language_code, langs):
        downloads.update([*_data(datasets, lang), *_of_systems(systems, lang, multilingual)])
    errors = []
    for name, download in downloads.items():
        on_start(name)
        try:
            download()
        except LexboardError as error:
            errors.append(str(error))
    return errors


def _data(datasets: Sequence[str], lang: str) -> Downloads:
    for name in datasets:
        for (own, split), file in DATASETS[name].downloads.items():
            if own == lang:
                yield file.path, file.fetch
                if isinstance(restricted := DATASETS[name].files[own, split], Restricted):
                    yield f"the answers of {name}-{lang}-{split}", restricted.fetch
    for published in published_files():
        if published.lang == lang:
            yield published.resource.path, published.resource.fetch


def _of_systems(names: Sequence[str], lang: str, multilingual: bool) -> Downloads:
    for system in find_systems(names):
        if system.supports(lang):
            settings = defaults(system)
            yield from (
                (file.path, file.fetch) for file in system.blank(settings, lang).resources()
            )
            for model in (value for value in settings.values() if isinstance(value, Model)):
                chosen = model.choose(lang, multilingual)
                yield chosen.name, partial(_download_model, model, lang, multilingual)


def _download_model(model: Model, lang: str, multilingual: bool) -> None:
    """Loading a model downloads just the files that a run will read."""
    from lexboard.systems.models.loading import load_pretrained

    load_pretrained(model.resolve(lang, multilingual), "AutoModel")
