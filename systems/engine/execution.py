"""How and where models run."""

import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lexboard.systems.errors import InputError, unknown

BACKENDS = ("tuned", "minicons")
MODEL_SETS = ("paper", "multilingual")
PRECISIONS = ("auto", "float32", "bfloat16", "int8")


@dataclass(frozen=True)
class Execution:
    """The options that apply to every system of a run."""

    backend: str = "tuned"
    device: str = "auto"
    fast: bool = False
    models: str = "paper"
    precision: str = "auto"

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise unknown("back end", self.backend, BACKENDS)
        if self.models not in MODEL_SETS:
            raise unknown("model set", self.models, MODEL_SETS)
        if self.precision not in PRECISIONS:
            raise unknown("precision", self.precision, PRECISIONS)
        if self.backend == "minicons" and self.precision not in ("auto", "float32"):
            raise InputError("The minicons back end computes in float32 only.")

    @cached_property
    def torch_device(self) -> str:
        """The device in use: the one that was named, or else CUDA, MPS or the CPU."""
        import torch

        # A card is counted even if its driver is too old to use it.
        cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
        present = [f"cuda:{index}" for index in range(cards)]
        present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
        device = {"auto": present[0], "cuda": "cuda:0"}.get(self.device, self.device)
        if device not in present:
            raise InputError(
                f"There is no device '{self.device}' here. Present: {', '.join(present)}."
            )
        return device

    @property
    def device_type(self) -> str:
        """`cpu`, `cuda` or `mps`."""
        return self.torch_device.partition(":")[0]

    def wait(self) -> None:
        """Return when the device has done all that it was given, so that a timing includes it."""
        is_in_use = "torch_device" in vars(self)
        if is_in_use and self.device_type != "cpu":
            import torch

            torch.accelerator.synchronize(self.torch_device)

    @cached_property
    def dtype(self) -> str:
        """The type of the matrix products: reduced with `fast`, where the hardware gains."""
        if self.precision != "auto":
            return self.large_dtype
        if not self.fast or self.backend == "minicons" or self.device_type == "mps":
            return "float32"
        if self.device_type == "cuda":
            import torch

            if torch.cuda.get_device_capability(self.torch_device) < (8, 0):
                return "float32"
        return self.large_dtype

    @property
    def large_dtype(self) -> str:
        """The same for a model with billions of weights, which is reduced without `fast` too."""
        is_on_cpu = self.device_type == "cpu"
        if self.precision == "int8" and not is_on_cpu:
            raise InputError("int8 runs on a CPU only. Use --precision bfloat16, or --device cpu.")
        reduced = "int8" if is_on_cpu else "bfloat16"
        return reduced if self.precision == "auto" else self.precision

    def precision_of(self, are_large: Iterable[bool]) -> str:
        """The types that some models use, such as `float32+int8`, given which are large."""
        return "+".join(sorted({self.large_dtype if large else self.dtype for large in are_large}))

    @property
    def numerics(self) -> str:
        """All of these options that can change a model's output."""
        return f"{self.backend} {self.dtype} {self.large_dtype} {self.device_type}"

    @cached_property
    def processor(self) -> str:
        """The processor's name, found without importing torch."""
        facts = Path("/proc/cpuinfo")
        named = re.search(r"model name\s*: (.+)", facts.read_text()) if facts.exists() else None
        return named[1] if named else platform.processor() or platform.machine()

    @cached_property
    def hardware(self) -> str:
        """The processor and any accelerator in use, such as `AMD EPYC, 2 threads`."""
        import torch

        name = torch.cpu.get_capabilities().get("cpu_name") or self.processor
        threads = torch.get_num_threads()
        processor = f"{name}, {threads} thread{'s' * (threads != 1)}"
        if self.device_type == "cuda":
            return f"{torch.cuda.get_device_name(self.torch_device)} with {processor}"
        return f"MPS with {processor}" if self.torch_device == "mps" else processor
