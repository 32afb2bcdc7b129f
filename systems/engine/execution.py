"""How and where models run."""

import platform
from dataclasses import dataclass
from functools import cached_property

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

        present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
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
        if self.device_type != "cpu":
            import torch

            torch.accelerator.synchronize(self.torch_device)

    @property
    def dtype(self) -> str:
        """The type of the matrix products."""
        usual = self.usual_dtype
        if self.precision == "int8" and self.torch_device != "cpu":
            raise InputError("int8 runs on a CPU only. Use --precision bfloat16, or --device cpu.")
        return usual if self.precision == "auto" else self.precision

    @cached_property
    def usual_dtype(self) -> str:
        """The type if none is named: reduced with `fast`, where the hardware gains from that."""
        import torch

        if not self.fast or self.backend == "minicons" or self.torch_device == "mps":
            return "float32"
        if self.torch_device == "cpu":
            # Without these instructions torch multiplies integers in a plain loop.
            return "int8" if torch.cpu.get_capabilities().get("avx512_vnni") else "float32"
        is_recent = torch.cuda.get_device_capability(self.torch_device) >= (8, 0)
        return "bfloat16" if is_recent else "float32"

    @property
    def numerics(self) -> str:
        """All of these options that can change a model's output."""
        return f"{self.backend} {self.dtype} {self.device_type}"

    @cached_property
    def hardware(self) -> str:
        """The processor and any accelerator in use, such as `AMD EPYC, 2 threads`."""
        import torch

        name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
        threads = torch.get_num_threads()
        processor = f"{name}, {threads} thread{'s' * (threads != 1)}"
        if self.device_type == "cuda":
            return f"{torch.cuda.get_device_name(self.torch_device)} with {processor}"
        return f"MPS with {processor}" if self.torch_device == "mps" else processor
