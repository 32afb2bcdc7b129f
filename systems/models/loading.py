"""Loading a tokenizer and weights with transformers."""

import ctypes
import mmap
import platform
from collections.abc import Iterator
from json import JSONDecodeError
from pathlib import Path
from traceback import extract_tb
from typing import Any

import torch
import transformers
from huggingface_hub.errors import GatedRepoError
from safetensors import SafetensorError

from lexboard.systems.errors import LexboardError
from lexboard.systems.models.choice import Model


def hub_options(model: Model) -> dict[str, Any]:
    """The arguments of `from_pretrained` that pin a model."""
    return {
        "revision": None if model.is_local else model.revision or None,
        "trust_remote_code": False,
    }


def load_pretrained(model: Model, head: str, dtype: str = "auto") -> tuple[Any, Any]:
    """A model's tokenizer, and its network on the CPU as the `Auto` class named by `head`.

    Unless `dtype` is float32, the weights keep the type of their file, and are only mapped from it.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        try:
            tokenizer, network, report = _read(model, head, dtype, is_offline=True)
        except (OSError, ValueError):
            # The hub is asked only for files that are not here.
            tokenizer, network, report = _read(model, head, dtype, is_offline=False)
    except Exception as error:  # A damaged `.bin` file can raise nearly anything.
        raise LexboardError(
            f"The model {model} does not load as {head}: {_explained(error, model)}"
        ) from error
    if untrained := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise LexboardError(
            f"The model {model} has no trained weights for {untrained[0]}, so as {head} it would "
            "give random scores. Choose a model that was trained with this head."
        )
    return tokenizer, network.requires_grad_(False).eval()


def _explained(error: Exception, model: Model) -> str:
    if isinstance(error.__cause__, GatedRepoError):
        return "it is gated. Accept its terms on its page on the hub, and log in: `hf auth login`."
    reason = str(error).partition("\n")[0].partition(". ")[0].rstrip(".") or "a file ends early"
    is_torch_file = any(f.name == "load_state_dict" for f in extract_tb(error.__traceback__))
    if not (is_torch_file or isinstance(error, SafetensorError | JSONDecodeError)):
        return f"{reason}."
    if model.is_local:
        return f"{reason}.\nOne of its files is damaged. Copy or save the model again."
    return f"{reason}.\nIts download is damaged: `hf cache rm model/{model.name}`."


def _read(model: Model, head: str, dtype: str, is_offline: bool) -> tuple[Any, Any, Any]:
    options = hub_options(model) | {"local_files_only": is_offline}
    # Text such as "[MASK]" in a sentence is text.
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        model.name, split_special_tokens=True, padding_side="right", **options
    )
    # Without its files, a tokenizer is made with the special tokens alone.
    if len(tokenizer) < 2 * len(tokenizer.all_special_ids) + 2:
        raise ValueError("its tokenizer's files are missing.")
    network, report = getattr(transformers, head).from_pretrained(
        model.name,
        dtype=dtype if dtype == "float32" else "auto",
        output_loading_info=True,
        **options,
    )
    return tokenizer, network, report


def vocabulary_size(network: Any) -> int:
    """How many tokens a network knows. Its tokenizer may have more, as spanish-gpt2's has."""
    return int(network.config.get_text_config().vocab_size)


def release(weight: torch.Tensor) -> None:
    """On Linux, drop from memory a weight that is mapped from its file. A later read reloads it.

    Deleting it is not enough: a mapped file stays in memory until its last tensor has gone.
    """
    first, end = weight.data_ptr(), weight.data_ptr() + weight.nbytes
    if any(low <= first and end <= high for low, high in _mapped_files()):
        start, stop = first + -first % mmap.PAGESIZE, end - end % mmap.PAGESIZE
        span = ctypes.c_void_p(start), ctypes.c_size_t(max(stop - start, 0))
        ctypes.CDLL(None).madvise(*span, mmap.MADV_DONTNEED)


def trim_heap() -> None:
    """Hand freed memory back to the system, which glibc does not do by itself."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _mapped_files() -> Iterator[tuple[int, int]]:
    """The addresses at which each mapped file starts and ends. See proc_pid_maps(5)."""
    maps = Path("/proc/self/maps")
    for line in maps.read_bytes().splitlines() if maps.exists() else ():
        addresses, _, _, _, inode, *_ = line.split()
        if int(inode):
            low, high = addresses.split(b"-")
            yield int(low, 16), int(high, 16)
