"""Writing a model of Llama's family in Q8_0 for llama.cpp, whose package has no converter."""

import json
from pathlib import Path
from typing import Any

import gguf
import torch
import transformers

from lexboard.systems import Model
from lexboard.systems.engine.files import replacing
from lexboard.systems.errors import unknown
from lexboard.systems.models.loading import hub_options

#: By transformers' name for a model: llama.cpp's names for it and for its way of splitting text.
_KINDS = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
_Q8_0 = gguf.GGMLQuantizationType.Q8_0


def write_gguf(model: Model, path: Path) -> None:
    options = hub_options(model)
    network = transformers.AutoModelForCausalLM.from_pretrained(model.name, **options)
    config = network.config
    if config.model_type not in _KINDS:
        raise unknown("architecture for llama.cpp", config.model_type, _KINDS)
    architecture, splitting = _KINDS[config.model_type]
    names = gguf.get_tensor_name_map(architecture, config.num_hidden_layers)
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    with replacing(path) as scratch:
        writer = gguf.GGUFWriter(scratch, gguf.MODEL_ARCH_NAMES[architecture])
        _add_shape(writer, config)
        writer.add_tokenizer_pre(splitting)
        _add_tokens(writer, transformers.AutoTokenizer.from_pretrained(model.name, **options))
        for name, parameter in network.named_parameters():
            weight: torch.Tensor = parameter.detach().float()
            if count := heads.get(name.split(".")[-2]):
                # llama.cpp rotates neighbouring channels, and transformers a head's two halves.
                weight = weight.unflatten(0, (count, 2, -1)).transpose(1, 2).flatten(0, 2)
            kind = _Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
            data = gguf.quantize(weight.numpy(), kind)
            writer.add_tensor(names.get_name(name, [".weight"]) or name, data, raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])


def _add_tokens(writer: gguf.GGUFWriter, tokenizer: Any) -> None:
    tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    added = tokenizer.added_tokens_decoder
    kinds = gguf.TokenType
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [kinds.CONTROL if t in added else kinds.NORMAL for t in range(len(tokens))]
    )
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
