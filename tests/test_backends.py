from itertools import chain

import pytest
import torch
import transformers

from lexboard.systems import Execution, Instance, LexboardError, Model, Pool, Runtime
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.scorers import (
    ContextualSimilarity,
    PseudoLogLikelihood,
    SentenceProbability,
)

MASKED, CAUSAL = Model("distilbert/distilbert-base-uncased"), Model("distilbert/distilgpt2")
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
    model = Model(str(tmp_path))
    for scorer in [SentenceProbability(model)] if is_causal else masked_scorers(model):
        assert scores(scorer, tuned) == pytest.approx(scores(scorer, reference), abs=1e-3)


def test_the_shortcuts_are_taken(tuned):
    assert len(tuned.masked(MASKED)._front) == 3
    # The query, the attention's output and both feed-forward layers; three layers in six blocks.
    assert len(tuned.masked(MASKED)._tail) == 4
    assert len(tuned.causal(CAUSAL)._sharing) == 18


def test_reduced_precision_stays_close(tuned):
    fast = Runtime(Execution(fast=True))
    for scorer in (SentenceProbability(CAUSAL), PseudoLogLikelihood(MASKED)):
        assert scores(scorer, fast) == pytest.approx(scores(scorer, tuned), abs=0.5)


def test_a_sentence_past_the_models_limit_is_cut_round_the_target(tuned):
    sentence = "Rain fell. " * 400 + "She drank a cup of beverage. " + "Rain fell. " * 400
    instance = Instance.locate(sentence, "beverage", "en")
    (words,) = MaskFilling(MASKED, 5).compute([instance], tuned)
    assert {"tea", "coffee", "water"} & set(words)
    likely, unlikely = scores(SentenceProbability(CAUSAL), tuned, [Pool(instance, ("tea", "of"))])
    assert likely > unlikely


def test_a_model_without_a_trained_head_is_refused(tuned):
    with pytest.raises(LexboardError, match="no trained weights"):
        tuned.masked(Model("sentence-transformers/all-MiniLM-L6-v2"))
