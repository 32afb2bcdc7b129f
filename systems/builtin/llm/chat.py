"""An instruction model's reply, and getting it from a model in this process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.models.choice import Model

_LOCAL_BATCH = 8


class Reply(NamedTuple):
    text: str
    is_cut_off: bool
    prompt_tokens: int
    completion_tokens: int
    is_refused: bool = False


@dataclass(frozen=True)
class LocalChat(Stage[str, Reply]):
    """A transformers model in this process, decoded greedily."""

    name = "generation"

    model: Model
    max_tokens: int

    def ask(self, prompts: Sequence[str], runtime: Runtime) -> list[Reply]:
        batches = (prompts[at : at + _LOCAL_BATCH] for at in range(0, len(prompts), _LOCAL_BATCH))
        return [Reply(*fields) for batch in batches for fields in runtime.run(self, batch)]

    def compute(self, items: Sequence[str], runtime: Runtime) -> list[Reply]:
        from lexboard.systems.models.chat import ChatModel

        model = runtime.load("chat", self.model, lambda: ChatModel(self.model, runtime.execution))
        return [Reply(*fields) for fields in model.reply(items, self.max_tokens)]
