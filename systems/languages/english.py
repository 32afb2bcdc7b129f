"""English morphology: spaCy's tags and lemminflect's forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.instances import Instance

SPACY_PIPELINE = Resource(
    "en_core_web_sm",
    "https://github.com/explosion/spacy-models/releases/download/en_core_web_sm-3.8.0/"
    "en_core_web_sm-3.8.0-py3-none-any.whl",
    "sha256:1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85",
    folder_in_zip="en_core_web_sm/en_core_web_sm-3.8.0",
)

_INFLECTED_TAGS = {"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS"}


@dataclass(frozen=True)
class Analysis:
    """A target's lemma, its universal part of speech and its Penn Treebank tag."""

    lemma: str
    pos: str
    tag: str

    def inflect(self, lemma: str) -> str:
        """Another lemma in the target's form. Of a phrase, a verb's first word or else the last."""
        if self.tag not in _INFLECTED_TAGS:
            return lemma
        from lemminflect import getInflection

        words = lemma.split(" ")
        head = 0 if self.pos == "VERB" else -1
        words[head] = next(iter(getInflection(words[head], self.tag)), words[head])
        return " ".join(words)

    def reinflect(self, word: str) -> str:
        """A word in the target's form, if it is known in the target's part of speech."""
        from lemminflect import getAllLemmas

        if self.pos not in ("NOUN", "VERB"):
            return word
        lemmas = getAllLemmas(word, self.pos).get(self.pos)
        return self.inflect(lemmas[0]) if lemmas else word


@dataclass(frozen=True)
class _Tagging(Stage[Instance, list[str]]):
    name = "tagging"

    pipeline: Path

    def compute(self, items: Sequence[Instance], runtime: Runtime) -> list[list[str]]:
        documents = runtime.load("spacy", self.pipeline, self._load).pipe(i.sentence for i in items)
        results = []
        for instance, document in zip(items, documents, strict=True):
            span = document.char_span(instance.start, instance.end, alignment_mode="expand")
            head = span[0] if span[0].pos_ == "VERB" and " " in span.text else span[-1]
            pos = {"PROPN": "NOUN", "AUX": "VERB"}.get(head.pos_, head.pos_)
            lemma = span.lemma_ if span.text == instance.target else instance.target
            results.append([lemma.lower(), pos, head.tag_.replace("NNP", "NN")])
        return results

    def _load(self) -> Any:
        import spacy

        return spacy.load(self.pipeline, exclude=["parser", "ner", "senter"])


def analyse(runtime: Runtime, instances: Sequence[Instance]) -> list[Analysis]:
    """Each target's lemma and tags in its sentence."""
    stage = _Tagging(SPACY_PIPELINE.fetch())
    return [Analysis(*fields) for fields in runtime.run(stage, instances)]
