"""MultiLS, the data of the MLSP-2024 shared task. Its test answers are gated."""

import csv
from functools import partial
from pathlib import Path

from lexboard.benchmark.datasets.spec import DatasetSpec, Restricted
from lexboard.systems import Resource, UnavailableError

_GATED = "MLSP2024/MLSP2024"
_PUBLIC = (
    "https://raw.githubusercontent.com/MLSP2024/MLSP_Data/"
    "83c54949da5ab62657987856794adc1579e61e20/Data"
)


def _test_answers(language: str) -> Path:
    """The hub is asked only if the file is not on this machine."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    name = f"{language}/multils_test_{language.lower()}_ls_labels.tsv"
    if isinstance(cached := try_to_load_from_cache(_GATED, name, repo_type="dataset"), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(_GATED, name, repo_type="dataset"))
    except (HfHubHTTPError, EntryNotFoundError, OSError) as error:
        raise UnavailableError(
            f"MultiLS's test answers cannot be had ({type(error).__name__}), so there are no "
            f"scores. They are gated: ask for access at https://huggingface.co/datasets/{_GATED}, "
            "and then run `hf auth login`."
        ) from error


def _files() -> dict[tuple[str, str], Resource | Restricted]:
    with (Path(__file__).parent / "data/multils.tsv").open(encoding="utf-8") as table:
        _, *rows = csv.reader(table, delimiter="\t")
    files: dict[tuple[str, str], Resource | Restricted] = {}
    for lang, language, test_hash, trial_hash in rows:
        test = f"Test_Clean/{language}/multils_test_{language.lower()}_ls_unlabelled.tsv"
        files[lang, "test"] = Restricted(partial(_test_answers, language), _public(test, test_hash))
        files[lang, "trial"] = _public(f"Trial/{language}/multilex_trial_{lang}_ls.tsv", trial_hash)
    return files


def _public(path: str, sha256: str) -> Resource:
    return Resource(f"multils/{Path(path).name}", f"{_PUBLIC}/{path}", f"sha256:{sha256}")


MULTILS = DatasetSpec(
    "MultiLS",
    "Shardlow et al. (2024)",
    "see its page; not to be put on the open web",
    f"https://huggingface.co/datasets/{_GATED}",
    _files(),
    visibility="secret",
)
