import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from lexboard.systems.models import tree
from lexboard.systems.models.tree import Tree

SHAPE = {
    "vocab_size": 40,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.3,
    "pad_token_id": 0,
}
GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
TREES = {
    "smollm3": {"num_key_value_heads": 2, "no_rope_layer_interval": 2},
    "qwen3": GROUPED,
    "mistral": GROUPED | {"sliding_window": 5},
    "gemma3_text": GROUPED
    | {"sliding_window": 4, "layer_types": ["sliding_attention", "full_attention"]},
    "phi3": {},
    "gpt2": {},
    "gpt_neox": {},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 32, "init_std": 0.3},
}
OTHERS = {"bloom": {}, "mamba": {}, "lfm2": GROUPED | {"layer_types": ["conv", "full_attention"]}}


def tiny(kind):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SHAPE | (TREES | OTHERS)[kind])
    return transformers.AutoModelForCausalLM.from_config(config).requires_grad_(False).eval()


def assert_equals_plain_passes(passes, network, trunk, paths):
    rows = list(passes.following(paths))
    for (stem, branch), row in zip(paths, rows, strict=True):
        logits = network(torch.tensor([trunk + stem + branch]), use_cache=False).logits
        assert torch.allclose(row, logits[0, -1].log_softmax(-1), atol=1e-4)


@pytest.mark.parametrize("kind", TREES | OTHERS)
def test_every_architecture_gives_what_a_plain_pass_gives(kind):
    network, trunk, first, second = tiny(kind), (3, 4, 5, 6, 7, 8), (9, 10, 11), (12,)
    assert Tree.suits(network) == (kind in TREES)
    passes = (Tree if kind in TREES else tree.PlainPasses)(network, trunk)
    for paths in (
        [(first, ()), (second, ())],
        [(first, (13,)), (second, (13,)), (first, (14,))],
        [(first, (14, 15, 16)), (first, ())],
    ):
        assert_equals_plain_passes(passes, network, trunk, paths)


@pytest.fixture(scope="module")
def network():
    return tiny("mistral")


def ids(least, most):
    return st.lists(st.integers(1, 2), min_size=least, max_size=most).map(tuple)


@settings(max_examples=25)
@given(ids(0, 6), st.lists(st.lists(st.tuples(ids(1, 2), ids(0, 12)), max_size=5), max_size=3))
def test_any_calls_in_any_order_give_what_plain_passes_give(network, trunk, calls):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tree, "_PASS_TOKENS", 7)
        passes = Tree(network, trunk)
        for paths in calls:
            assert_equals_plain_passes(passes, network, trunk, paths)


def test_the_trunk_and_a_stem_are_computed_once_and_all_stems_in_one_pass(network):
    widths = []
    embeddings = network.get_input_embeddings()
    with embeddings.register_forward_hook(lambda _, ids, __: widths.append(ids[0].numel())):
        passes, stems = Tree(network, (1,) * 20), [(2, 3, 4), (5, 6)]
        list(passes.following([(stem, ()) for stem in stems]))
        list(passes.following([(stem, (token,)) for stem in stems for token in (7, 8, 9)]))
    assert widths == [20, 5, 6]


def test_a_call_that_was_broken_off_leaves_no_gaps(network, monkeypatch):
    monkeypatch.setattr(tree, "_PASS_TOKENS", 2)
    passes, paths = Tree(network, (1, 2)), [((3,), ()), ((4, 5, 6), (7,))]
    rows = passes.following(paths)
    next(rows)
    rows.close()
    assert_equals_plain_passes(passes, network, (1, 2), paths)
