"""The datasets that Lexboard knows by name."""

from functools import partial
from pathlib import Path

from lexboard.benchmark.datasets.multils import MULTILS
from lexboard.benchmark.datasets.reading import layouts, read_rows
from lexboard.benchmark.datasets.spec import DatasetSpec
from lexboard.systems import Resource

TSAR_FILES = (
    "https://raw.githubusercontent.com/LaSTUS-TALN-UPF/TSAR-2022-Shared-Task/"
    "089c2669380696425d6d088ee3534155997d5dcb"
)
_SHIPPED = Path(__file__).parent / "data"
_TSAR_HASHES = {
    ("en", "test"): "57390b78a3e5adc6967865455b8b652e06a1809e62331899fcbef21660bbfaa9",
    ("en", "trial"): "8c13d40363bb74152beb34f58150af248465c4d25492189f3eeebeb5fb11bd41",
    ("es", "test"): "ce6ebab652566f7beaa93007205fdb65e63f9702fa3d4d122aadb6d679f712d0",
    ("es", "trial"): "d8e7a4ee3ad3cb47b2850ffe7cf96a5c97113eb41568eec077dc83e43c159dca",
    ("pt", "test"): "83139b7ac1c3f30c3a3d98dabfc64743f66cfa68dc6e2eacdfe5ad5724cfd611",
    ("pt", "trial"): "466d246d495af9e289f005d9cb4a2b8b83f9473d1693aadd896713ca375191be",
}


def _tsar_file(lang: str, split: str) -> Resource:
    name = f"tsar2022_{lang}_{split}_gold.tsv"
    url = f"{TSAR_FILES}/datasets/{split}/{name}"
    return Resource(f"tsar2022/{name}", url, f"sha256:{_TSAR_HASHES[lang, split]}")


def _whole_file(lang: str, path: str, origin: str, sha256: str) -> dict[tuple[str, str], Resource]:
    """A dataset of one file: `test` is all of it, and `train` and `dev` are drawn from it."""
    resource = Resource(path, f"https://raw.githubusercontent.com/{origin}", f"sha256:{sha256}")
    return {(lang, split): resource for split in ("test", "train", "dev")}


#: `register_dataset` adds those of plug-ins.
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
        has_votes=False,
        is_one_file=True,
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
        has_votes=False,
        is_one_file=True,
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
        is_one_file=True,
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
        is_one_file=True,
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
        is_one_file=True,
    ),
    "mwls1": DatasetSpec(
        "MWLS1",
        "Przybyła and Shardlow (2020), with answers by crowd workers",
        "CC BY-NC-SA 4.0",
        "https://github.com/piotrmp/mwls1",
        _whole_file(
            "en",
            "mwls1/MWLS1.tsv",
            "piotrmp/mwls1/c5b5c55a89b0b88d1a91f801e4893a3ffd917e9b/MWLS1.tsv",
            "070c56b32a29db2b5c593cbb459fd528b6aae205ef63634bb029dde1fbf8b6bb",
        ),
        layouts.mwls1,
        is_one_file=True,
    ),
    "hanls": DatasetSpec(
        "HanLS",
        "Qiang et al. (2021)",
        "Apache-2.0",
        "https://github.com/luxinyu1/Chinese-LS",
        _whole_file(
            "zh",
            "hanls/annotation_data.csv",
            "luxinyu1/Chinese-LS/94db191527a4f241072669ebe8703b539db55dc8/"
            "dataset/annotation_data.csv",
            "fe96cb47bff1639a3d100be389fa78b67de958e66b70c4c2ec88e493900ac863",
        ),
        partial(read_rows, columns="sentence,target,tag,position,list"),
        has_votes=False,
        is_one_file=True,
    ),
    "dutch-ls": DatasetSpec(
        "Dutch LS",
        "Amsterdam-Internships",
        "none stated",
        "https://github.com/Amsterdam-Internships/Readability-Lexical-Simplification",
        _whole_file(
            "nl",
            "dutch-ls/dutch-data.tsv",
            "Amsterdam-Internships/Readability-Lexical-Simplification/"
            "5d5bcd86eb2ca8d5bf68e84859c4d81428f7e273/datasets/dutch-data.tsv",
            "a1cb98a8e72a101c41df573f7251377f84d20203f9100f27f25670b58a4c3ab0",
        ),
        has_votes=False,
        is_one_file=True,
    ),
    "multils": MULTILS,
    "practice": DatasetSpec(
        "Practice set",
        "Model-written and model-labelled, for fitting and for choosing settings",
        "MIT",
        "",
        {
            (lang, split): _SHIPPED / f"practice_{lang}.tsv"
            for lang in ("en", "es", "pt")
            for split in ("test", "train", "dev")
        },
        is_one_file=True,
        is_model_labelled=True,
    ),
    "sample": DatasetSpec(
        "Built-in sample",
        "Model-written and model-labelled, for trying Lexboard out",
        "MIT",
        "",
        {(lang, "test"): _SHIPPED / f"sample_{lang}.tsv" for lang in MULTILS.languages},
        is_model_labelled=True,
    ),
}
