"""The step that puts candidates into the target's form."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Instance
from lexboard.systems.languages import Language, language
from lexboard.systems.languages.english import SPACY_PIPELINE, analyse
from lexboard.systems.languages.romance import Inflector, shared_ending
from lexboard.systems.languages.wordlists import lemma_table
from lexboard.systems.parts.steps import Row, Step, merged

#: Takes a lemma, a target and the target's lemma.
LemmaInflector = Callable[[str, str, str], str]


class Inflect(Step):
    """Gives each word the target's tense, number and gender."""

    name = "inflection"
    needs = ("inflection",)

    def resources(self, language: Language) -> list[Resource]:
        return [SPACY_PIPELINE] * (language.inflection == "english")

    def apply(self, runtime: Runtime, instances: Sequence[Instance], rows: list[Row]) -> list[Row]:
        record = language(instances[0].lang)
        inflectors: list[Callable[[str], str]]
        if record.inflection == "english":
            inflectors = [analysis.reinflect for analysis in analyse(runtime, instances)]
        else:
            inflect = lemma_inflector(runtime, record)
            inflectors = [partial(_if_a_lemma, inflect, record, i.target) for i in instances]
        return [
            merged(instance, (replace(candidate, word=form(candidate.word)) for candidate in row))
            for instance, row, form in zip(instances, rows, inflectors, strict=True)
        ]


def _if_a_lemma(inflect: LemmaInflector, record: Language, target: str, word: str) -> str:
    """With no tagger to say what it is, a word that is inflected already stays as it is."""
    lemma = record.lower(word)
    if record.lemma(word) != lemma:
        return word
    return inflect(lemma, record.lower(target), record.lemma(target) or target)


def lemma_inflector(runtime: Runtime, record: Language) -> LemmaInflector:
    """What puts a lemma into a target's form, in a language that has no tagger."""
    if record.inflection == "romance":
        code = record.code.partition("-")[0]
        return runtime.load("inflector", record, lambda: Inflector(runtime, code)).inflect
    if record.inflection == "endings":
        return runtime.load("inflector", record, lambda: _ByEndings(record))
    return lambda lemma, _target, _target_lemma: lemma


class _ByEndings:
    """Of a lemma's forms, chooses the one that ends most like the target, then the commonest."""

    def __init__(self, record: Language) -> None:
        self._language = record
        self._forms = defaultdict(list)
        for form, lemma in lemma_table(record.lemmas).items() if record.lemmas else ():
            self._forms[record.lower(lemma)].append(form)

    def __call__(self, lemma: str, target: str, target_lemma: str) -> str:
        def likeness(form: str) -> tuple[int, float]:
            return shared_ending(form, target), self._language.zipf(form) or 0

        if target == target_lemma:
            return lemma
        return max([lemma, *self._forms.get(lemma, [])], key=likeness)
