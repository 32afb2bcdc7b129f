import math
from dataclasses import replace
from functools import cache
from itertools import chain, islice

import pytest
import torch
import transformers

from lexboard.systems import Execution, Instance, LexboardError, Model, Pool, Runtime
from lexboard.systems.models import int8, products
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.pruned_pll import PrunedPLL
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
def test_other_architectures_equal_minicons(kind, look_alike, tuned, reference):
    model, in_int8 = Model(look_alike(kind)[0]), Runtime(Execution(device="cpu", precision="int8"))
    is_causal = kind in ("Llama", "GPTNeoX")
    for scorer in [SentenceProbability(model)] if is_causal else masked_scorers(model):
        expected = scores(scorer, reference)
        assert scores(scorer, tuned) == pytest.approx(expected, abs=1e-3)
        assert scores(scorer, in_int8) == pytest.approx(expected, rel=0.05, abs=0.1)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int8", 0.05)])
@pytest.mark.parametrize("kind", ["MobileBert", "Mamba"])
def test_a_model_may_read_a_layers_weight_itself(kind, precision, tolerance, look_alike, reference):
    small = {"embedding_size": 16, "intra_bottleneck_size": 16, "initializer_range": 0.1}
    model = Model(look_alike(kind, **small)[0])
    scorer = (SentenceProbability if kind == "Mamba" else PseudoLogLikelihood)(model)
    runtime = Runtime(Execution(device="cpu", precision=precision))
    assert scores(scorer, runtime) == pytest.approx(scores(scorer, reference), rel=tolerance)


@pytest.mark.parametrize("before", ["", "The cat ("])
def test_a_gap_without_a_space_before_it_gets_the_models_own_order(before, look_alike, tuned):
    def favour_unspaced_words(network, tokenizer):
        network.lm_head.bias[tokenizer.convert_tokens_to_ids(["Doctors", "Nurses"])] += 20

    folder, network, tokenizer = look_alike("Roberta", favour_unspaced_words)
    ids = tokenizer.encode(f"{before}<mask> say that")
    best = network(torch.tensor([ids])).logits[0, ids.index(4)].log_softmax(-1).topk(2)
    expected = zip(best.indices.tolist(), best.values.tolist(), strict=True)
    model = tuned.masked(Model(folder))
    (tokens,) = model.encode([Instance.locate(f"{before}Obtain say that", "Obtain", "en")])
    (found,) = model.fill([tokens.with_gap([model.mask])], lambda _, words: list(islice(words, 2)))
    assert found == [(tokenizer.decode(t).lower(), pytest.approx(s, abs=1e-3)) for t, s in expected]


@pytest.mark.parametrize("backend", ["tuned", "reference"])
def test_a_first_word_is_scored_too(backend, request):
    pool = Pool(Instance.locate("Acquire", "Acquire", "en"), ("the", "of"))
    usual, rare = scores(SentenceProbability(CAUSAL), request.getfixturevalue(backend), [pool])
    assert 0 > usual > rare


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


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_a_torch_without_the_private_operators_gives_the_same(precision, look_alike, monkeypatch):
    scorer, execution = PseudoLogLikelihood(Model(look_alike("Bert")[0])), Execution("tuned", "cpu")
    expected = scores(scorer, Runtime(execution))
    for owner, name in ((torch.ops, "mkldnn"), (torch.ops, "onednn"), (torch, "_int_mm")):
        monkeypatch.setattr(owner, name, None, raising=False)
    remembered = (
        (products, "_is_onednn_quicker"),
        (products, "_integer_kernel"),
        (int8, "_rotation"),
    )
    for owner, name in remembered:
        monkeypatch.setattr(owner, name, cache(getattr(owner, name).__wrapped__))
    found = scores(scorer, Runtime(replace(execution, precision=precision)))
    assert found == pytest.approx(expected, rel=0.05 if precision == "int8" else 1e-4)


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")],
    ids=["cuda", "mps"],
)
def test_batches_shrink_when_memory_runs_out(error, look_alike, tuned):
    runtime, room, model = Runtime(), 80, Model(look_alike("Bert")[0])

    def refuse(_network, _inputs, named):
        if named["input_ids"].numel() > room:
            raise error

    runtime.masked(model).network.register_forward_pre_hook(refuse, with_kwargs=True)
    scorer = PseudoLogLikelihood(model)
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


def test_pruned_pll_without_limits_is_pll(tuned):
    unpruned = PrunedPLL(MASKED, reach=math.inf)
    expected = scores(PseudoLogLikelihood(MASKED), tuned, POOLS[:3])
    assert scores(unpruned, tuned, POOLS[:3]) == pytest.approx(expected, abs=1e-3)


def test_pruned_pll_finds_a_best_word_that_only_its_neighbours_show(tuned, monkeypatch):
    instance = Instance.locate("He gave the vast dog a bone and went home.", "vast", "en")
    (fillers,) = MaskFilling(MASKED, 12).compute([instance], tuned)
    pools, model, passes = [Pool(instance, tuple(fillers)), *POOLS], tuned.masked(MASKED), []
    exact = scores(PseudoLogLikelihood(MASKED), tuned, pools[:1])
    in_a_batch = scores(PrunedPLL(MASKED), tuned, pools)
    predict = model.predict
    monkeypatch.setattr(model, "predict", lambda s, read: passes.extend(s) or predict(s, read))
    pruned = scores(PrunedPLL(MASKED), tuned, pools[:1])
    assert pruned.index(max(pruned)) == exact.index(max(exact)) != 0
    assert len(passes) < 12 * 4
    assert pruned == pytest.approx(in_a_batch[:12], abs=1e-3)
