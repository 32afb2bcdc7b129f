"""Downloading everything ahead of time, for use offline."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from lexboard.benchmark.datasets.catalogue import DATASETS, LANGUAGES
from lexboard.benchmark.published.official import published_files
from lexboard.systems import Execution, LexboardError, Model, Resource
from lexboard.systems.errors import unknown
from lexboard.systems.registry import find_systems
from lexboard.systems.settings import defaults


def fetch(
    systems: Sequence[str] = (),
    langs: Sequence[str] = ("en",),
    models: str = "paper",
    on_start: Callable[[str], None] = lambda _: None,
) -> list[str]:
    """Download the datasets, the field, and the systems' lexicons and models. Returns errors."""
    langs = list(LANGUAGES) if "all" in langs else langs
    for lang in set(langs) - set(LANGUAGES):
        raise unknown("language", lang, LANGUAGES)
    multilingual = Execution(models=models).models == "multilingual"
    errors = []
    for name, download in dict(_downloads(systems, langs, multilingual)).items():
        on_start(name)
        try:
            download()
        except LexboardError as error:
            errors.append(str(error))
    return errors


def _downloads(
    names: Sequence[str], langs: Sequence[str], multilingual: bool
) -> Iterator[tuple[str, Callable[[], object]]]:
    for lang in langs:
        files = [f for data in DATASETS.values() for key, f in data.files.items() if key[0] == lang]
        files += [file.resource for file in published_files() if file.lang == lang]
        for system in find_systems(names):
            if system.supports(lang):
                settings = defaults(system)
                files += system.blank(settings, lang).resources()
                for model in (value for value in settings.values() if isinstance(value, Model)):
                    chosen = model.choose(lang, multilingual)
                    yield chosen.name, partial(_download_model, model, lang, multilingual)
        yield from ((file.path, file.fetch) for file in files if isinstance(file, Resource))


def _download_model(model: Model, lang: str, multilingual: bool) -> None:
    """Loading a model downloads just the files that a run will read."""
    from lexboard.systems.models.loading import load_pretrained

    load_pretrained(model.resolve(lang, multilingual), "AutoModel", "cpu")
