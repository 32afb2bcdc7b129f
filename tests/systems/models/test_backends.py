from itertools import chain

import pytest
import torch
import transformers

from lexboard.systems import Execution, Instance, LexboardError, Model, Pool, Runtime
from lexboard.systems.models.int8 import Int8Linear
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.scorers import (
    ContextualSimilarity,
    PseudoLogLikelihood,
    SentenceProbability,
)

MASKED, CAUSAL = Model("distilbert/distilbert-base-uncased"), Model("openai-community/gpt2")
WORDS = ("big", "humongously", "the", "very large")
POOLS = [
    Pool(Instance.locate("The vast dog saw the big cat.", "vast", "en"), WORDS),
    Pool(Instance.locate("Vast, [MASK] said 🙂", "Vast", "en"), WORDS[:2]),
    Pool(Instance.locate("It is vast", "vast", "en"), ()),
    Pool(Instance.locate("vast", "vast", "en"), WORDS[:1]),
]


@pytest.fixture(scope="module")
def tuned():
    return Runtime(Execution("tuned"))


@pytest.fixture(scope="module")
def reference():
    return Runtime(Execution("minicons"))


def scores(scorer, runtime, pools=POOLS):
    return list(chain.from_iterable(scorer.compute(pools, runtime)))


def masked_scorers(model):
    return [
        PseudoLogLikelihood(model),
        PseudoLogLikelihood(model, window=1),
        ContextualSimilarity(model),
        ContextualSimilarity(model, layer=1),
    ]


@pytest.mark.parametrize("scorer", [SentenceProbability(CAUSAL), *masked_scorers(MASKED)], ids=str)
def test_the_tuned_back_end_equals_minicons_in_any_batch(scorer, tuned, reference):
    expected = pytest.approx(scores(scorer, reference), abs=1e-3)
    assert scores(scorer, tuned) == expected
    assert [score for pool in POOLS for score in scores(scorer, tuned, [pool])] == expected


def test_pll_equals_a_plain_call_of_minicons(tuned):
    from minicons.scorer import MaskedLMScorer

    plain = MaskedLMScorer(MASKED.name)
    plain.tokenizer.batch_encode_plus = plain.tokenizer.__call__
    sentences = [f"The {word} dog saw the big cat." for word in WORDS]
    expected = plain.sequence_score(sentences, reduction=lambda x: x.sum().item())
    assert scores(PseudoLogLikelihood(MASKED), tuned, POOLS[:1]) == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("backend", ["tuned", "reference"])
def test_generation_equals_the_fill_mask_pipeline(backend, request):
    pipeline = transformers.pipeline("fill-mask", MASKED.name, top_k=40)
    guesses = [guess["token_str"] for guess in pipeline("They live in a [MASK] house.")]
    expected = [word for word in guesses if word.isalpha() and word != "small"][:30]
    instance = Instance.locate("They live in a small house.", "small", "en")
    (words,) = MaskFilling(MASKED, 30).compute([instance], request.getfixturevalue(backend))
    assert list(words) == expected


@pytest.mark.parametrize("kind", ["Bert", "Roberta", "ModernBert", "Albert", "Llama", "GPTNeoX"])
def test_other_architectures_equal_minicons(kind, tmp_path, tuned, reference):
    is_causal = kind in ("Llama", "GPTNeoX")
    tokenizer = transformers.AutoTokenizer.from_pretrained((CAUSAL if is_causal else MASKED).name)
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=2,
        pad_token_id=0,
        initializer_range=0.3,
    )
    torch.manual_seed(0)
    auto = transformers.AutoModelForCausalLM if is_causal else transformers.AutoModelForMaskedLM
    auto.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model, in_int8 = Model(str(tmp_path)), Runtime(Execution(device="cpu", precision="int8"))
    for scorer in [SentenceProbability(model)] if is_causal else masked_scorers(model):
        expected = scores(scorer, reference)
        assert scores(scorer, tuned) == pytest.approx(expected, abs=1e-3)
        assert scores(scorer, in_int8) == pytest.approx(expected, rel=0.05, abs=0.05)


def test_the_shortcuts_are_taken(tuned):
    scores(PseudoLogLikelihood(MASKED), tuned)
    assert len(tuned.masked(MASKED)._front) == 3
    # The query, the attention's output and both feed-forward layers; three layers in 12 blocks.
    assert len(tuned.masked(MASKED)._tail) == 4
    assert len(tuned.causal(CAUSAL)._sharing) == 36


@pytest.mark.parametrize(("precision", "tolerance"), [("bfloat16", 0.005), ("int8", 0.03)])
def test_reduced_precision_stays_close(precision, tolerance, tuned):
    reduced = Runtime(Execution(device="cpu", precision=precision))
    for scorer in (SentenceProbability(CAUSAL), PseudoLogLikelihood(MASKED)):
        found, exact = scores(scorer, reduced), scores(scorer, tuned)
        assert found != exact
        assert found == pytest.approx(exact, rel=tolerance, abs=0.2)


def test_int8_keeps_small_channels_beside_a_huge_one_in_any_batch():
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(16, 64), torch.randn(16), torch.randn(200, 64)
    rows[:, 0] += 300
    layer, expected = Int8Linear(weight, bias, rows[:100]), rows[100:] @ weight.T + bias
    assert (layer(rows[100:]) - expected).std() < 0.02 * expected.std(0).mean()
    assert torch.allclose(layer(rows[100:101]), layer(rows[100:])[:1])


def test_a_processor_without_vector_instructions_uses_plain_torch(tuned, monkeypatch):
    expected = scores(PseudoLogLikelihood(MASKED), tuned)
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", None)
    plain = Runtime(Execution(device="cpu", fast=True))
    assert scores(PseudoLogLikelihood(MASKED), plain) == pytest.approx(expected, abs=1e-3)


def test_batches_shrink_when_memory_runs_out(tuned):
    runtime, room = Runtime(), 40

    def refuse(_network, _inputs, named):
        if named["input_ids"].numel() > room:
            raise torch.OutOfMemoryError

    runtime.masked(MASKED).network.register_forward_pre_hook(refuse, with_kwargs=True)
    scorer = PseudoLogLikelihood(MASKED)
    assert scores(scorer, runtime) == pytest.approx(scores(scorer, tuned), abs=1e-3)
    room = 2
    with pytest.raises(LexboardError, match="no memory left"):
        scores(scorer, runtime)


def test_a_sentence_past_the_models_limit_is_cut_round_the_target(tuned):
    sentence = "Rain fell. " * 400 + "She drank a cup of beverage. " + "Rain fell. " * 400
    instance = Instance.locate(sentence, "beverage", "en")
    (words,) = MaskFilling(MASKED, 5).compute([instance], tuned)
    assert {"tea", "coffee", "water"} & set(words)
    likely, unlikely = scores(SentenceProbability(CAUSAL), tuned, [Pool(instance, ("tea", "of"))])
    assert likely > unlikely
