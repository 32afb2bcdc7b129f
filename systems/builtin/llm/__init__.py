"""Any instruction model, behind an OpenAI-compatible endpoint or in this process."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from lexboard.systems.builtin.llm.chat import Endpoint, LocalChat, Reply
from lexboard.systems.builtin.llm.replies import parse_reply
from lexboard.systems.contract import Submission
from lexboard.systems.engine.files import read_text
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.models.choice import Model
from lexboard.systems.registry import register

_PROMPTS = {
    "en": (
        'Sentence: {sentence}\n\nGive ten simpler words that could replace "{target}" in this '
        "sentence and keep its meaning and grammar. Put the best first. Reply with a numbered "
        "list of the words and nothing else."
    ),
    "es": (
        "Oración: {sentence}\n\nEscribe diez palabras más sencillas que puedan sustituir a "
        '"{target}" en esta oración sin cambiar su sentido ni su gramática. Pon primero la '
        "mejor. Responde solo con una lista numerada de las palabras."
    ),
    "pt": (
        "Frase: {sentence}\n\nEscreva dez palavras mais simples que possam substituir "
        '"{target}" nesta frase sem mudar o sentido nem a gramática. Coloque a melhor primeiro. '
        "Responda apenas com uma lista numerada das palavras."
    ),
}
_ANY_LANGUAGE = _PROMPTS["en"] + " Answer in the language of the sentence."
#: Words on each side of the target that a prompt holds. A small model has room for little more.
_CONTEXT = 150


@register("llm")
class InstructionModel(Submission):
    """An instruction model that is asked for ten simpler words."""

    languages = ("en", "es", "pt", "*")
    runs_by_default = False
    cost = 2.0
    batch_size = 64

    #: The endpoint's name for the model or, with no endpoint, a hub name or folder.
    model: str | Model = ""
    #: Such as http://localhost:8000/v1. By default it is OPENAI_BASE_URL, if that is set.
    endpoint: str = ""
    #: A text with {sentence} and {target} in it. By default, the language's own.
    prompt: str = ""
    #: A file of prompts with a line of three hyphens between them. Their answers merge by rank.
    prompt_file: Path | None = None
    max_tokens: PositiveInt = 512
    temperature: NonNegativeFloat | None = 0.0
    concurrency: PositiveInt = 4
    retries: NonNegativeInt = 5

    @classmethod
    def prepare(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if not settings["model"]:
            raise InputError("llm needs --set model=NAME and, unless it is local, endpoint=URL.")
        endpoint = settings["endpoint"] or os.environ.get("OPENAI_BASE_URL", "")
        model = settings["model"] if endpoint else Model.named(settings["model"])
        return settings | {"endpoint": endpoint, "model": model}

    def load(self) -> None:
        self._templates = [
            self.prompt.replace("\\n", "\n") or _PROMPTS.get(self.lang, _ANY_LANGUAGE)
        ]
        if self.prompt_file:
            parts = re.split(r"(?m)^---\s*$", read_text(self.prompt_file))
            self._templates = [part.strip() for part in parts if part.strip()]
        if not self._templates or not all("{target}" in text for text in self._templates):
            raise InputError("Each prompt must hold {target}, and may hold {sentence}.")

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        prompts = [_filled(text, instance) for instance in instances for text in self._templates]
        replies = iter(self._ask(prompts))
        return [self._merge([next(replies) for _ in self._templates], i) for i in instances]

    def _ask(self, prompts: list[str]) -> list[Reply]:
        if isinstance(self.model, Model):
            return LocalChat(self.model, self.max_tokens).ask(prompts, self.runtime)
        endpoint = Endpoint(self.endpoint, self.model, self.max_tokens, self.temperature)
        return endpoint.ask(prompts, self.runtime, self.concurrency, self.retries)

    def _merge(self, replies: list[Reply], instance: Instance) -> list[Candidate]:
        """Each prompt gives a word the reciprocal of its rank."""
        points: dict[str, float] = {}
        for reply in replies:
            words = parse_reply(reply.text, instance.target, reply.is_cut_off)
            self.runtime.count("prompt_tokens", reply.prompt_tokens)
            self.runtime.count("completion_tokens", reply.completion_tokens)
            self.runtime.count("replies_cut_off", reply.is_cut_off)
            self.runtime.count("replies_without_words", not words)
            for rank, word in enumerate(words, start=1):
                points[word] = points.get(word, 0.0) + 1 / rank
        ranked = sorted(points, key=lambda word: -points[word])
        return [Candidate(word, ("llm",), {"points": points[word]}) for word in ranked]


def _filled(template: str, instance: Instance) -> str:
    window = instance.around(_CONTEXT)
    return re.sub(r"\{(sentence|target)\}", lambda match: getattr(window, match[1]), template)
