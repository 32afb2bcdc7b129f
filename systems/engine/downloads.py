"""Saying that a model is about to be downloaded."""

import fnmatch
from contextlib import suppress
from pathlib import Path

from lexboard.systems.models.choice import Model

#: In the order in which transformers prefers them.
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_TIMEOUT_SECONDS = 10


def download_notice(model: Model) -> str:
    """What loading a model will download, or nothing if its weights are on this machine."""
    import huggingface_hub as hub

    if model.is_local or _has_weights(model):
        return ""
    size = 0
    with suppress(Exception):  # The download itself reports a hub that cannot be reached.
        size = _size(model)
    amount = f" ({size / 1e9:.1f} GB)" * bool(size)
    return f"Downloading the model {model.name}{amount}, once, to {hub.constants.HF_HUB_CACHE}."


def _has_weights(model: Model) -> bool:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(model.name, "config.json", revision=model.revision or None)
    return isinstance(config, str) and any(any(Path(config).parent.glob(p)) for p in _WEIGHTS)


def _size(model: Model) -> int:
    import huggingface_hub as hub

    revision = model.revision or None
    info = hub.model_info(model.name, revision=revision, timeout=_TIMEOUT_SECONDS)
    names = [file.rfilename for file in info.siblings or ()]
    weights = next(filter(None, (fnmatch.filter(names, pattern) for pattern in _WEIGHTS)), [])
    urls = (hub.hf_hub_url(model.name, name, revision=revision) for name in weights)
    return sum(hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS).size or 0 for url in urls)
