"""The registered datasets, and loading one by name or from a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lexboard.benchmark.gold import Gold, read_examples
from lexboard.systems.errors import unknown
from lexboard.systems.resources import Resource

if TYPE_CHECKING:
    from datasets import Dataset

LANGUAGES = {"en": "English", "es": "Spanish", "pt": "Portuguese"}
TSAR_FILES = (
    "https://raw.githubusercontent.com/LaSTUS-TALN-UPF/TSAR-2022-Shared-Task/"
    "089c2669380696425d6d088ee3534155997d5dcb"
)
_TSAR_HASHES = {
    ("en", "test"): "57390b78a3e5adc6967865455b8b652e06a1809e62331899fcbef21660bbfaa9",
    ("en", "trial"): "8c13d40363bb74152beb34f58150af248465c4d25492189f3eeebeb5fb11bd41",
    ("es", "test"): "ce6ebab652566f7beaa93007205fdb65e63f9702fa3d4d122aadb6d679f712d0",
    ("es", "trial"): "d8e7a4ee3ad3cb47b2850ffe7cf96a5c97113eb41568eec077dc83e43c159dca",
    ("pt", "test"): "83139b7ac1c3f30c3a3d98dabfc64743f66cfa68dc6e2eacdfe5ad5724cfd611",
    ("pt", "trial"): "466d246d495af9e289f005d9cb4a2b8b83f9473d1693aadd896713ca375191be",
}


@dataclass(frozen=True)
class Benchmark:
    """A dataset's credit, and its file for each language and split."""

    title: str
    credit: str
    licence: str
    url: str
    files: Mapping[tuple[str, str], Resource | Path]

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(lang for lang, _ in self.files))

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(split for _, split in self.files))


def _tsar_file(lang: str, split: str) -> Resource:
    name = f"tsar2022_{lang}_{split}_gold.tsv"
    url = f"{TSAR_FILES}/datasets/{split}/{name}"
    return Resource(f"tsar2022/{name}", url, f"sha256:{_TSAR_HASHES[lang, split]}")


DATASETS = {
    "tsar2022": Benchmark(
        "TSAR-2022",
        "Štajner, Ferrés, Shardlow, North, Zampieri and Saggion (2022), with answers by "
        "crowd workers",
        "CC BY-NC-SA 4.0",
        "https://github.com/LaSTUS-TALN-UPF/TSAR-2022-Shared-Task",
        {part: _tsar_file(*part) for part in _TSAR_HASHES},
    ),
    "sample": Benchmark(
        "Built-in sample",
        "Model-written and model-labelled, for trying Lexboard out",
        "MIT",
        "",
        {(lang, "test"): Path(__file__).parent / f"data/sample_{lang}.tsv" for lang in LANGUAGES},
    ),
}


def load_gold(dataset: str | Path = "tsar2022", lang: str = "en", split: str = "test") -> Gold:
    """One language and split of a registered dataset, or the whole of a gold file."""
    if not (isinstance(dataset, str) and dataset in DATASETS):
        path = Path(dataset).expanduser()
        if isinstance(dataset, str) and not (path.suffix or path.exists()):
            raise unknown("dataset", dataset, DATASETS)
        return Gold(path.stem, lang, "", read_examples(path), is_own=True)
    benchmark = DATASETS[dataset]
    if lang not in benchmark.languages:
        raise unknown(f"language of {dataset}", lang, benchmark.languages)
    if (lang, split) not in benchmark.files:
        raise unknown(f"split of {dataset}", split, benchmark.splits)
    file = benchmark.files[lang, split]
    return Gold(
        dataset, lang, split, read_examples(file if isinstance(file, Path) else file.fetch())
    )


def load_dataset(
    dataset: str | Path = "tsar2022", lang: str = "en", split: str = "test"
) -> "Dataset":
    """The same as a Hugging Face dataset: id, sentence, target, start, end, lang, substitutes."""
    return load_gold(dataset, lang, split).to_dataset()
