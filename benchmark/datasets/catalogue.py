"""The registered datasets, and loading one by name or from a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from lexboard.benchmark.datasets.gold import Example, Gold, to_examples
from lexboard.benchmark.datasets.own_data import load_own
from lexboard.benchmark.datasets.reading import Row, layouts, read_rows
from lexboard.systems import InputError, Instance
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.resources import Resource
from lexboard.systems.errors import unknown
from lexboard.systems.instances import sentence_key

if TYPE_CHECKING:
    from datasets import Dataset

LANGUAGES = {"en": "English", "es": "Spanish", "pt": "Portuguese"}
TSAR_FILES = (
    "https://raw.githubusercontent.com/LaSTUS-TALN-UPF/TSAR-2022-Shared-Task/"
    "089c2669380696425d6d088ee3534155997d5dcb"
)
#: One target in this many is in `dev`.
_DEV_EVERY = 4
_TSAR_HASHES = {
    ("en", "test"): "57390b78a3e5adc6967865455b8b652e06a1809e62331899fcbef21660bbfaa9",
    ("en", "trial"): "8c13d40363bb74152beb34f58150af248465c4d25492189f3eeebeb5fb11bd41",
    ("es", "test"): "ce6ebab652566f7beaa93007205fdb65e63f9702fa3d4d122aadb6d679f712d0",
    ("es", "trial"): "d8e7a4ee3ad3cb47b2850ffe7cf96a5c97113eb41568eec077dc83e43c159dca",
    ("pt", "test"): "83139b7ac1c3f30c3a3d98dabfc64743f66cfa68dc6e2eacdfe5ad5724cfd611",
    ("pt", "trial"): "466d246d495af9e289f005d9cb4a2b8b83f9473d1693aadd896713ca375191be",
}


@dataclass(frozen=True)
class DatasetSpec:
    """A dataset's credit, and its file for each language and split."""

    title: str
    credit: str
    licence: str
    url: str
    files: Mapping[tuple[str, str], Resource | Path]
    read: Callable[[Path], list[Row]] = read_rows
    has_votes: bool = True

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


def _whole_file(lang: str, path: str, origin: str, sha256: str) -> dict[tuple[str, str], Resource]:
    """A dataset of one file: `test` is all of it, and `train` and `dev` are drawn from it."""
    resource = Resource(path, f"https://raw.githubusercontent.com/{origin}", f"sha256:{sha256}")
    return {(lang, split): resource for split in ("test", "train", "dev")}


DATASETS = {
    "tsar2022": DatasetSpec(
        "TSAR-2022",
        "Štajner, Ferrés, Shardlow, North, Zampieri and Saggion (2022), with answers by "
        "crowd workers",
        "CC BY-NC-SA 4.0",
        "https://github.com/LaSTUS-TALN-UPF/TSAR-2022-Shared-Task",
        {part: _tsar_file(*part) for part in _TSAR_HASHES},
    ),
    "benchls": DatasetSpec(
        "BenchLS",
        "Paetzold and Specia (2016)",
        "none stated",
        "https://github.com/qiang2100/BERT-LS",
        _whole_file(
            "en",
            "benchls/BenchLS.txt",
            "qiang2100/BERT-LS/3aff7312b2afb1fc5c9ab8953b939140b4817475/datasets/BenchLS.txt",
            "e0dbf8095d2dc4a9d4aed008d9e9a6a8b3975a3018cf2785f01f8e663b7dd629",
        ),
        layouts.benchls,
        has_votes=False,
    ),
    "nnseval": DatasetSpec(
        "NNSeval",
        "Paetzold and Specia (2016)",
        "none stated",
        "https://github.com/qiang2100/BERT-LS",
        _whole_file(
            "en",
            "benchls/NNSeval.txt",
            "qiang2100/BERT-LS/3aff7312b2afb1fc5c9ab8953b939140b4817475/datasets/NNSeval.txt",
            "cb1de378bd3a506ce37f73c58d228f0b2880e220dc085e4360a1950cdcff1265",
        ),
        layouts.benchls,
        has_votes=False,
    ),
    "lexmturk": DatasetSpec(
        "LexMTurk",
        "Horn, Manduca and Kauchak (2014), with answers by crowd workers",
        "none stated",
        "https://github.com/qiang2100/BERT-LS",
        _whole_file(
            "en",
            "benchls/lex.mturk.txt",
            "qiang2100/BERT-LS/3aff7312b2afb1fc5c9ab8953b939140b4817475/datasets/lex.mturk.txt",
            "8951260a4d3ed902bc419eea851523b01c2f0b25f7ce6109fa3accd65e74bf6b",
        ),
        layouts.lexmturk,
    ),
    "easier": DatasetSpec(
        "EASIER",
        "Alarcón et al.",
        "CC BY-NC-ND 4.0",
        "https://github.com/LURMORENO/EASIER_CORPUS",
        _whole_file(
            "es",
            "easier/SGSS.csv",
            "LURMORENO/EASIER_CORPUS/f0b8312d1ded3d674a7d96d0fb2dc00c2052603f/SGSS.csv",
            "02aeb385fdfa8fd4f9ab3afbc5b0eeac84d514f33c8f20fa387e48068dddab06",
        ),
        layouts.easier,
        has_votes=False,
    ),
    "simplex-pb": DatasetSpec(
        "SIMPLEX-PB",
        "Hartmann et al.",
        "none stated",
        "https://github.com/lmvasque/ls-prompt-tsar2022",
        _whole_file(
            "pt",
            "simplex-pb/simplex_3.0.csv.tsv",
            "lmvasque/ls-prompt-tsar2022/a83cb28b7f1e56b583dcf82e714c700ae349e412/"
            "data/pt/parsed/simplex_3.0.csv.tsv",
            "07a036790103c485ed9488098610fb9f9614217467abce676020db191e9f4f62",
        ),
        layouts.simplex,
        has_votes=False,
    ),
    "sample": DatasetSpec(
        "Built-in sample",
        "Model-written and model-labelled, for trying Lexboard out",
        "MIT",
        "",
        {(lang, "test"): Path(__file__).parent / f"data/sample_{lang}.tsv" for lang in LANGUAGES},
    ),
}


def load_gold(
    dataset: str | Path = "tsar2022", lang: str | None = None, split: str = "test"
) -> Gold:
    """One language and split of a registered dataset, a gold file, or a dataset on the hub.

    The language is by default the dataset's first, or the one that the file names, or English.
    """
    if not (isinstance(dataset, str) and dataset in DATASETS):
        path = Path(dataset)
        if isinstance(dataset, str) and not ("/" in dataset or path.suffix or path.exists()):
            raise unknown("dataset", dataset, DATASETS)
        return load_own(dataset, lang, split)
    benchmark = DATASETS[dataset]
    lang = lang or benchmark.languages[0]
    if lang not in benchmark.languages:
        raise unknown(f"language of {dataset}", lang, benchmark.languages)
    if (lang, split) not in benchmark.files:
        raise unknown(f"split of {dataset}", split, benchmark.splits)
    file = benchmark.files[lang, split]
    rows = benchmark.read(file if isinstance(file, Path) else file.fetch())
    usable = rows if benchmark.read is read_rows else [row for row in rows if _is_usable(row)]
    gold = Gold(dataset, lang, split, to_examples(usable, dataset), has_votes=benchmark.has_votes)
    if left_out := len(rows) - len(usable):
        reason = "which lack an answer, or their target as a whole word"
        gold = replace(gold, note=f"{left_out} rows of {benchmark.title} are left out, {reason}.")
    return part_of(gold, split) if split in ("train", "dev") else gold


def _is_usable(row: Row) -> bool:
    try:
        Instance.locate(row.sentence, row.target, "")
    except InputError:
        return False
    return bool(row.words)


def part_of(gold: Gold, split: str) -> Gold:
    """The fixed `train` or `dev` part of a set. The two share no target and no sentence.

    A target's hash decides its side, so it is on the same side in every dataset.
    """

    def is_dev(example: Example) -> bool:
        return int(digest(example.target.casefold()), 16) % _DEV_EVERY == 0

    examples = dev = tuple(filter(is_dev, gold.examples))
    if split == "train":
        taken = {sentence_key(example.sentence) for example in dev}
        examples = tuple(
            e for e in gold.examples if not is_dev(e) and sentence_key(e.sentence) not in taken
        )
    return replace(gold, split=split, examples=examples)


def load_dataset(
    dataset: str | Path = "tsar2022", lang: str | None = None, split: str = "test"
) -> "Dataset":
    """The same as a Hugging Face dataset: id, sentence, target, start, end, lang, substitutes."""
    return load_gold(dataset, lang, split).to_dataset()
