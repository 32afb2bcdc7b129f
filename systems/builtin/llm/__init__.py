"""Any instruction model, behind an OpenAI-compatible endpoint or in this process."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from lexboard.systems.builtin.llm.chat import LocalChat, Reply
from lexboard.systems.builtin.llm.endpoint import Endpoint
from lexboard.systems.builtin.llm.replies import is_refusal, parse_reply
from lexboard.systems.contract import Submission
from lexboard.systems.engine.files import read_text
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages import language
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
_ANY_LANGUAGE = _PROMPTS["en"] + (
    " The sentence is in {language}. Answer in {language}, with each word in the form that this "
    "place in the sentence needs, and with no translation or pronunciation."
)
#: Words on each side of the target that a prompt holds. A small model has room for little more.
_CONTEXT = 150
#: How many of the replies that were not understood a run prints.
_SHOWN = 3


@register("llm")
class InstructionModel(Submission):
    """An instruction model that is asked for ten simpler words."""

    languages = ("en", "es", "pt", "*")
    runs_by_default = False
    cost = 2.0
    batch_size = 64
    large_models = ("model",)

    #: The endpoint's name for the model or, with no endpoint, a hub name or folder.
    model: str | Model = ""
    #: Such as http://localhost:8000/v1. By default it is OPENAI_BASE_URL, if that is set.
    endpoint: str = ""
    #: A text with {sentence} and {target} in it, and perhaps {language}.
    prompt: str = ""
    #: A file of prompts with a line of three hyphens between them. Their answers merge by rank.
    prompt_file: Path | None = None
    max_tokens: PositiveInt = 512
    temperature: NonNegativeFloat | None = 0.0
    #: Whether an endpoint is asked for JSON that holds only the words, if it offers that.
    structured: bool = True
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
        self._not_understood = 0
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
        endpoint = Endpoint(
            self.endpoint, self.model, self.max_tokens, self.temperature, self.structured
        )
        return endpoint.ask(prompts, self.runtime, self.concurrency, self.retries)

    def _merge(self, replies: list[Reply], instance: Instance) -> list[Candidate]:
        """Each prompt gives a word the reciprocal of its rank."""
        points: dict[str, float] = {}
        for reply in replies:
            for rank, word in enumerate(self._read(reply, instance), start=1):
                points[word] = points.get(word, 0.0) + 1 / rank
        ranked = sorted(points, key=lambda word: -points[word])
        return [Candidate(word, ("llm",), {"points": points[word]}) for word in ranked]

    def _read(self, reply: Reply, instance: Instance) -> list[str]:
        """A reply's words. It is counted by what it cost and, if it has none, by the cause."""
        cased = partial(language(self.lang).cased, instance=instance)
        words = parse_reply(reply.text, instance.target, reply.is_cut_off, cased)
        is_refused = not words and (reply.is_refused or is_refusal(reply.text))
        is_unclear = not (words or is_refused or reply.is_cut_off)
        for name, amount in {
            "prompt_tokens": reply.prompt_tokens,
            "completion_tokens": reply.completion_tokens,
            "replies_cut_off": reply.is_cut_off,
            "replies_refused": is_refused,
            "replies_not_understood": is_unclear,
            "replies_without_words": not words,
        }.items():
            self.runtime.count(name, amount)
        self._not_understood += is_unclear
        if is_unclear and self._not_understood <= _SHOWN:
            self.runtime.note(
                f"llm found no word for '{instance.target}' in the reply {reply.text[:200]!r}."
            )
        return words


def _filled(template: str, instance: Instance) -> str:
    window = instance.around(_CONTEXT)
    parts = {
        "{sentence}": window.sentence,
        "{target}": window.target,
        "{language}": language(instance.lang).name,
    }
    return re.sub(r"\{\w+\}", lambda match: parts.get(match[0], match[0]), template)
