"""An instruction model in this process."""

from collections.abc import Iterator, Sequence

import torch

from lexboard.systems.engine.execution import Execution
from lexboard.systems.errors import LexboardError
from lexboard.systems.models.choice import Model
from lexboard.systems.models.large import LargeModel


class ChatModel(LargeModel):
    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        if not self.tokenizer.chat_template:
            raise LexboardError(
                f"The model {model} has no chat template. Choose an instruction model."
            )
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        ends = self.network.generation_config.eos_token_id or self.tokenizer.eos_token_id
        self._ends = ends if isinstance(ends, list) else [ends]

    @torch.inference_mode()
    def reply(
        self, prompts: Sequence[str], max_tokens: int
    ) -> Iterator[tuple[str, bool, int, int]]:
        """Each greedy reply, whether it was cut off, and the tokens of the prompt and the reply."""
        chats = [[{"role": "user", "content": self._as_text(prompt)}] for prompt in prompts]
        texts = self.tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, tokenize=False
        )
        inputs = self.tokenizer(
            texts,
            add_special_tokens=False,
            split_special_tokens=False,
            padding=True,
            padding_side="left",
            return_token_type_ids=False,
            return_tensors="pt",
        ).to(self.device)
        if (length := inputs["input_ids"].shape[1]) >= self.positions:
            longest = prompts[int(inputs["attention_mask"].sum(1).argmax())]
            raise LexboardError(
                f"The prompt '{longest[:60]}…' has {length} tokens, too many for {self.model}."
            )
        output = self.network.generate(
            **inputs,
            max_new_tokens=max_tokens,
            do_sample=False,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        replies = output[:, inputs["input_ids"].shape[1] :].tolist()
        for ids, asked in zip(replies, inputs["attention_mask"].sum(1).tolist(), strict=True):
            end = next((at for at, token in enumerate(ids) if token in self._ends), len(ids))
            yield self.tokenizer.decode(ids[:end]), end == len(ids), asked, end

    def _as_text(self, prompt: str) -> str:
        """The template's special tokens must be read as such, so those of a prompt are split."""
        for token in self.tokenizer.added_tokens_decoder.values():
            if token.special:
                prompt = prompt.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return prompt
