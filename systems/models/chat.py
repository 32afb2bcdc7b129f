"""An instruction model in this process."""

from collections.abc import Iterator, Sequence

import torch
from transformers import GenerationConfig

from lexboard.systems.engine.execution import Execution
from lexboard.systems.errors import LexboardError
from lexboard.systems.models.choice import Model
from lexboard.systems.models.large import LargeModel

#: What templates read to switch reasoning off, and to learn the date.
_TEMPLATE_VARIABLES = {"enable_thinking": False, "thinking": False, "date_string": ""}
#: Hides transformers' clock from a template, so that a reply does not depend on the day.
_NO_CLOCK = "{% macro strftime_now(format) %}{% endmacro %}"
_REASONING = "<think>"


class ChatModel(LargeModel):
    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        if not self.tokenizer.chat_template:
            raise LexboardError(
                f"The model {model} has no chat template. Choose an instruction model."
            )
        self.tokenizer.chat_template = _NO_CLOCK + self.tokenizer.get_chat_template()
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        ends = self.network.generation_config.eos_token_id or self.tokenizer.eos_token_id
        self._ends = ends if isinstance(ends, list) else [ends]
        # The model's own settings may sample, search in beams or penalise repeated words.
        self.network.generation_config = GenerationConfig(
            do_sample=False, eos_token_id=self._ends, pad_token_id=self.pad, use_cache=True
        )

    @torch.inference_mode()
    def reply(
        self, prompts: Sequence[str], max_tokens: int
    ) -> Iterator[tuple[str, bool, int, int]]:
        """Each greedy reply, whether it was cut off, and the tokens of the prompt and the reply.

        Where the template itself opens the model's reasoning, the reply starts with that tag.
        """
        chats = [[{"role": "user", "content": self._as_text(prompt)}] for prompt in prompts]
        texts = self.tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, tokenize=False, **_TEMPLATE_VARIABLES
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
        inputs["input_ids"].masked_fill_(inputs["input_ids"] >= self.vocabulary, self.pad)
        most = min(max_tokens, self.positions - length)
        replies = self.network.generate(**inputs, max_new_tokens=most)[:, length:].tolist()
        opening = _REASONING * texts[0].rstrip().endswith(_REASONING)
        for ids, asked in zip(replies, inputs["attention_mask"].sum(1).tolist(), strict=True):
            end = next((at for at, token in enumerate(ids) if token in self._ends), len(ids))
            yield opening + self.tokenizer.decode(ids[:end]), end == len(ids), asked, end

    def _as_text(self, prompt: str) -> str:
        """The template's special tokens must be read as such, so those of a prompt are split."""
        for token in self.tokenizer.added_tokens_decoder.values():
            if token.special:
                prompt = prompt.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return prompt
