import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

_TEXT = (
    "The vast dog saw the big cat. Doctors say that doctors (nurses too) are very large. "
    "Nurses and nurses say: Obtain your tickets. Of your tickets, the humongously big one is mine."
)


def _tokenizer(is_causal):
    """Byte-level, like GPT-2's and RoBERTa's: a space is part of the token that follows it."""
    tokens = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"}
    pairs = Tokenizer(models.BPE())
    pairs.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    pairs.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=list(tokens.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    pairs.train_from_iterator([_TEXT, "Doctors", "Nurses"], trainer)
    if not is_causal:
        pairs.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        tokens |= {"cls": "<s>", "sep": "</s>"}
    named = {f"{role}_token": token for role, token in tokens.items()}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=pairs, **named)


@pytest.fixture
def look_alike(tmp_path):
    """Saves a tiny model with random weights, after `change(network, tokenizer)`."""

    def save(kind, change=lambda *_: None, **options):
        is_causal = kind in ("GPT2", "GPTNeoX", "Llama", "Mamba")
        tokenizer = _tokenizer(is_causal)
        sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
        config = getattr(transformers, f"{kind}Config")(
            vocab_size=len(tokenizer),
            num_attention_heads=2,
            pad_token_id=1,
            **{"initializer_range": 0.3} | sizes | options,
        )
        torch.manual_seed(0)
        auto = transformers.AutoModelForCausalLM if is_causal else transformers.AutoModelForMaskedLM
        network = auto.from_config(config).eval().requires_grad_(False)
        change(network, tokenizer)
        network.save_pretrained(tmp_path / kind)
        tokenizer.save_pretrained(tmp_path / kind)
        return str(tmp_path / kind), network, tokenizer

    return save
