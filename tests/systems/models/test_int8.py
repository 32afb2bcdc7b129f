import os
import subprocess
import sys

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from lexboard.systems.models import products
from lexboard.systems.models.int8 import Int8Linear, _rounded_weights


def error(layer, weight, rows):
    return (layer(rows) - rows @ weight.T).std()


def test_small_channels_are_kept_beside_a_huge_one_in_any_batch():
    torch.manual_seed(0)
    weight, rows = torch.randn(16, 100), torch.randn(200, 100)
    rows[:, 0] += 300
    layer = Int8Linear(weight, None, rows[:100])
    assert error(layer, weight, rows[100:]) < 0.02 * 100**0.5
    assert torch.allclose(layer(rows[100:101]), layer(rows[100:])[:1], atol=1e-3)


def test_a_peak_that_the_sample_never_had_does_not_use_up_the_range():
    torch.manual_seed(0)
    weight, rows = torch.randn(16, 512), torch.randn(200, 512)
    layer = Int8Linear(weight, None, rows)
    rows[range(200), range(200)] = 127
    # With a step of 1, plain rounding would be out by 1 / sqrt(12) in each of 512 channels.
    assert error(layer, weight, rows) < (512 / 12) ** 0.5 / 3


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e4, 1e4, width=32), min_size=4, max_size=4))
def test_no_two_neighbouring_weights_can_overflow_16_bits(weights):
    integers, _ = _rounded_weights(torch.tensor([weights]))
    assert 255 * integers.abs().view(-1, 2).sum(-1).max() < 2**15 and integers.abs().max() < 128


def check_kernels():
    torch.manual_seed(0)
    weight, steps = _rounded_weights(torch.randn(48, 128).sign())
    rows = torch.randint(2, (20, 128)).mul(254).sub(127).to(torch.int8)
    expected = rows.float() @ weight.T * steps
    for kernel in {products._integers_as_floats, products._integer_kernel()}:
        assert torch.allclose(kernel(weight.to(torch.int8), steps)(rows), expected)


def test_the_chosen_kernel_is_exact_on_extreme_values():
    check_kernels()


@pytest.mark.large
def test_the_chosen_kernel_is_exact_with_only_avx2():
    code = f"import runpy; runpy.run_path({__file__!r})['check_kernels']()"
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", code], env=capped, check=True)


def test_a_kernel_that_is_wrong_or_missing_loses_the_race():
    def plain(rows):
        return rows @ torch.eye(256)

    assert not products._beats(plain, lambda: torch.zeros_like, torch.ones(64, 256))
    assert not products._beats(plain, lambda: torch.ops.mkldnn._no_such, torch.ones(64, 256))
