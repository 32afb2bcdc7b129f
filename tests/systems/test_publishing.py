from enum import Enum
from pathlib import Path
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.systems import Model, Public
from lexboard.systems.publishing import is_hidden, shown

Mode = Enum("Mode", "GREEDY")


@pytest.mark.parametrize(
    ("name", "value", "hint", "text"),
    [
        ("max_tokens", 512, int, "512"),
        ("window", None, int | None, "None"),
        ("mode", Mode.GREEDY, Mode, "GREEDY"),
        ("sort_key", "mean-rank", Literal["mean-rank", "sum"] | None, "mean-rank"),
        ("style", "très simple", str, "très simple"),
        ("layers", (8, 12), tuple[int, ...], "8,12"),
        ("weights", {"pll": 0.5, "freq": 1}, dict[str, float], "freq:1,pll:0.5"),
        ("model", "qwen2.5:7b", str, "qwen2.5:7b"),
        ("tokenizer", "meta-llama/Llama-3.1-8B", str, "meta-llama/Llama-3.1-8B"),
        ("ranker", Model("org/name", "main"), Model, "org/name@main"),
        ("words", Path("/home/alice/words.txt"), Path, "words.txt"),
        ("prompt", "Simplify {target}:", Public[str], "Simplify {target}:"),
        ("mask_token", "[MASK]", Public[str] | None, "[MASK]"),
        ("extra", {"top_p": "1/2"}, Public[dict[str, str]], "top_p:1/2"),
    ],
)
def test_harmless_values_are_shown(name, value, hint, text):
    assert shown(name, value, hint) == text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("authToken", "opensesame"),
        ("openaikey", "opensesame"),
        ("passphrase", "correct horse"),
        ("api_key", 123456),
        ("note", "sk-abcdef"),
        ("note", "AbCdEfGhIj"),
        ("note", "hunter2"),
        ("extra", {"Authorization": "Bearer abc"}),
        ("extra", {"files": Path("/home/alice/words.txt")}),
        ("extra", ["word", "https://example.org/?key=abc"]),
        ("service", "gpu7.example.org"),
        ("data", "~/project/data"),
        ("data", "../project"),
        ("data", "C:\\Users\\alice"),
        ("model", "/ckpt/run1/final"),
        ("model", "https://alice:abc@example.org"),
        ("model", Model("/no/such/folder")),
    ],
)
def test_other_values_are_hidden(name, value, monkeypatch):
    monkeypatch.setattr("lexboard.systems.engine.fingerprints.content_digest", str)
    assert is_hidden(shown(name, value))


@given(st.sampled_from(["model", "mask_token", "note"]), st.text(), st.text())
def test_different_texts_never_look_alike(name, one, other):
    assert (shown(name, one) == shown(name, other)) == (one == other)
