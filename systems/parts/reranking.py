"""Scorers, and the step that re-ranks candidates by them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.languages import language
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.pruned_pll import PrunedPLL
from lexboard.systems.parts.ranking import ranks
from lexboard.systems.parts.scorers import (
    ContextualSimilarity,
    PseudoLogLikelihood,
    SentenceProbability,
    TextSimilarity,
    word_by_word,
)
from lexboard.systems.parts.sources import Paraphrases
from lexboard.systems.parts.steps import Part, Row, Step


class Scorer(Part, ABC):
    @abstractmethod
    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> Sequence[Sequence[float]]:
        """A score for each word of each pool. Higher is better."""

    def places(self, scores: Sequence[float]) -> Sequence[float]:
        """The ranks that one pool's scores stand for."""
        return ranks(scores)


class Order(Scorer):
    """The order that the words have so far."""

    name = "order"

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[range]:
        return [range(len(pool.words), 0, -1) for pool in pools]


class Frequency(Scorer):
    """The word's Zipf frequency."""

    name = "zipf"
    title = "ranking by frequency"
    needs = ("frequencies",)

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        return [[language(p.instance.lang).zipf(word) or 0 for word in p.words] for p in pools]


@dataclass(frozen=True)
class Similarity(Scorer):
    """The cosine between the word and the target, without context, under a sentence encoder."""

    name = TextSimilarity.name

    model: Model

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        queries = [
            (language(pool.instance.lang).cased(pool.instance.target, pool.instance), pool.words)
            for pool in pools
        ]
        return runtime.run(TextSimilarity(self.model), queries)


@dataclass(frozen=True)
class LMProb(Scorer):
    """The log-probability of the sentence with the word in it, under a causal model."""

    name = SentenceProbability.name

    model: Model

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        return word_by_word(runtime, SentenceProbability(self.model), pools)


@dataclass(frozen=True)
class PLL(Scorer):
    """That sentence's pseudo-log-likelihood under a masked model."""

    name = PseudoLogLikelihood.name

    model: Model
    #: Tokens scored on each side of the word. By default all are, but `--fast` prunes them.
    window: int | None = None

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        if self.window is None and runtime.execution.fast:
            return runtime.run(PrunedPLL(self.model), pools)
        # One pool takes up to a minute, so each is cached as soon as it is done.
        stage = PseudoLogLikelihood(self.model, self.window)
        return [row for pool in pools for row in word_by_word(runtime, stage, [pool])]


@dataclass(frozen=True)
class WindowFit(Scorer):
    """The mean pseudo-log-likelihood of a token, when the model sees only the nearest words."""

    name = "window_fit"

    model: Model
    context: int = 5

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        windows = [Pool(pool.instance.around(self.context), pool.words) for pool in pools]
        return runtime.run(PseudoLogLikelihood(self.model, mean=True), windows)


@dataclass(frozen=True)
class CosSim(Scorer):
    """The cosine between the target's and the word's vectors in the sentence."""

    name = ContextualSimilarity.name

    model: Model
    layer: int | None = None

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        stage = ContextualSimilarity(self.model, self.layer)
        return word_by_word(runtime, stage, pools)


class InPPDB(Scorer):
    """LSBert's rank: 1 for a paraphrase of the target, or else a third of the pool's size."""

    name = "ppdb_rank"
    title = "ranking by PPDB"
    needs = Paraphrases.needs

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        entries = Paraphrases().propose(runtime, [pool.instance for pool in pools])
        listed = ({candidate.word for candidate in row} for row in entries)
        return [
            [1 if word.lower() in words else max(len(pool.words) / 3, 1) for word in pool.words]
            for pool, words in zip(pools, listed, strict=True)
        ]

    def places(self, scores: Sequence[float]) -> Sequence[float]:
        return scores


class _Given(Scorer):
    """A stage on pools, or a function of an instance and a word."""

    def __init__(self, given: object) -> None:
        if isinstance(given, type | Step) or not (isinstance(given, Stage) or callable(given)):
            raise InputError(
                f"Rerank takes scorers such as Frequency(), and functions of an instance and a "
                f"word, not {given!r}."
            )
        self._given = given
        self.name = str(getattr(given, "name", None) or getattr(given, "__name__", "scorer"))

    def score(self, runtime: Runtime, pools: Sequence[Pool]) -> list[list[float]]:
        if isinstance(self._given, Stage):
            return word_by_word(runtime, self._given, pools)
        return [[float(self._given(pool.instance, word)) for word in pool.words] for pool in pools]


class Rerank(Step):
    """Sorts the words by their mean rank under some scorers. A tie keeps their order."""

    name = "ranking"

    def __init__(
        self, *by: Scorer | Stage[Pool, list[float]] | Callable[[Instance, str], float]
    ) -> None:
        self.scorers = [each if isinstance(each, Scorer) else _Given(each) for each in by]

    def members(self) -> Sequence[Part]:
        return self.scorers

    def apply(self, runtime: Runtime, instances: Sequence[Instance], rows: list[Row]) -> list[Row]:
        usable = [s for s in self.scorers if not s.lacks(language(instances[0].lang))]
        if not usable:
            return rows
        pools = [
            Pool(i, tuple(c.word for c in row)) for i, row in zip(instances, rows, strict=True)
        ]
        columns = zip(*(scorer.score(runtime, pools) for scorer in usable), strict=True)
        return [_ranked(row, usable, scores) for row, scores in zip(rows, columns, strict=True)]


def _ranked(row: Row, by: Sequence[Scorer], scores: Sequence[Sequence[float]]) -> Row:
    places = [scorer.places(values) for scorer, values in zip(by, scores, strict=True)]
    shown = {s.name: values for s, values in zip(by, scores, strict=True) if s.name != Order.name}
    shown["mean_rank"] = list(map(fmean, zip(*places, strict=True)))
    scored = (
        replace(candidate, scores=candidate.scores | {name: shown[name][i] for name in shown})
        for i, candidate in enumerate(row)
    )
    return sorted(scored, key=lambda candidate: candidate.scores["mean_rank"])
