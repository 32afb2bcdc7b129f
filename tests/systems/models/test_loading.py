import mmap
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers
from huggingface_hub.errors import GatedRepoError
from huggingface_hub.utils import httpx
from safetensors import safe_open
from safetensors.torch import save_file

from lexboard.systems import Execution, Instance, LexboardError, Model, Pool, Runtime
from lexboard.systems.models.large import LargeModel
from lexboard.systems.models.loading import release
from lexboard.systems.parts.scorers import SentenceProbability

POOL = Pool(Instance.locate("Obtain your tickets <|talk|>", "Obtain", "en"), ("of", "humongously"))


def test_tokens_past_the_embeddings_are_never_looked_up(look_alike):
    def as_spanish_gpt2(_network, tokenizer):
        ends = dict.fromkeys(["bos_token", "eos_token", "pad_token"], "<|endoftext|>")
        tokenizer.add_special_tokens(ends)
        tokenizer.add_tokens(["<|talk|>"])

    scorer = SentenceProbability(Model(look_alike("GPT2", as_spanish_gpt2)[0]))
    (tuned,), (reference,) = (
        scorer.compute([POOL], Runtime(Execution(backend))) for backend in ("tuned", "minicons")
    )
    assert tuned == pytest.approx(reference, abs=1e-3) and tuned[0] != tuned[1]


@pytest.fixture
def with_bin_weights(look_alike):
    folder, network, _ = look_alike("Bert")
    Path(folder, "model.safetensors").unlink()
    return Path(folder), network.state_dict()


@pytest.mark.parametrize("is_zip", [True, False])
@pytest.mark.parametrize("kept", [0, 0.001, 0.02, 0.5])
def test_a_truncated_bin_file_is_named_as_damaged(with_bin_weights, is_zip, kept):
    folder, weights = with_bin_weights
    torch.save(weights, file := folder / "pytorch_model.bin", _use_new_zipfile_serialization=is_zip)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(LexboardError, match="damaged"):
        Runtime().masked(Model(str(folder)))


def test_the_hub_is_not_asked_to_convert_bin_weights(with_bin_weights, tmp_path, monkeypatch):
    folder, weights = with_bin_weights
    torch.save(weights, folder / "pytorch_model.bin")
    snapshots = tmp_path / "hub/models--someone--bert/snapshots"
    snapshots.mkdir(parents=True)
    folder.rename(snapshots / (commit := "a" * 40))
    asked = []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(
        sys.modules["transformers.modeling_utils"],
        "auto_conversion",
        lambda *a, **_: asked.append(a),
    )
    assert Runtime().masked(Model("someone/bert", commit)).width == 32
    assert not asked


def test_a_gated_model_says_to_log_in(monkeypatch):
    def refuse(*_, **__):
        response = httpx.Response(401, request=httpx.Request("GET", "http://localhost"))
        raise OSError("Restricted.") from GatedRepoError("Restricted.", response=response)

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", refuse)
    with pytest.raises(LexboardError, match="hf auth login"):
        LargeModel(Model("someone/gated"), Execution())


def test_a_large_model_is_reduced_by_default_and_never_whole_in_float32(look_alike):
    folder, network, tokenizer = look_alike(
        "Llama", lambda network, _: network.bfloat16(), tie_word_embeddings=True, hidden_size=128
    )
    ids = torch.tensor([tokenizer.encode("The vast dog saw the big cat.")])
    expected = network.float()(ids).logits
    for precision, dtype in (("auto", "int8"), ("bfloat16", "bfloat16")):
        model = LargeModel(Model(folder), Execution(device="cpu", precision=precision))
        assert model.dtype == dtype
        assert all(weights.dim() == 1 for weights in model.network.parameters())
        assert model.network.get_input_embeddings().weight.dtype == torch.bfloat16
        assert (model.network(ids).logits - expected).norm() < 0.2 * expected.norm()


def test_a_card_with_too_old_a_driver_is_not_chosen(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert Execution().device_type != "cuda"


def test_the_precision_of_a_system_is_that_of_its_models():
    usual, fast = Execution(device="cpu"), Execution(device="cpu", fast=True)
    assert usual.precision_of([False, True]) == "float32+int8"
    assert fast.precision_of([False, True]) == usual.precision_of([True]) == "int8"
    assert usual.numerics != Execution(device="cpu", precision="float32").numerics


def test_work_without_a_model_does_not_import_torch():
    code = (
        "import sys; from lexboard.systems import Execution; e = Execution(); e.wait();"
        "assert e.processor and not e.precision_of([]) and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_releasing_frees_a_mapped_weight_and_changes_no_value(tmp_path):
    def resident_pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    save_file({"weight": (unmapped := torch.ones(2**23))}, tmp_path / "weights")
    with safe_open(tmp_path / "weights", "pt") as file:
        mapped = file.get_tensor("weight")
    assert mapped.all()
    before = resident_pages()
    release(mapped)
    release(unmapped)
    assert (before - resident_pages()) * mmap.PAGESIZE > 0.8 * mapped.nbytes
    assert mapped.all() and unmapped.all()
