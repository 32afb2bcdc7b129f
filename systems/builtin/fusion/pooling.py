"""Gathering the candidates of `fusion` from the masked model and the dictionaries."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from lexboard.systems.builtin.fusion.dictionaries import Dictionaries, Lookup
from lexboard.systems.builtin.fusion.prompts import PROMPTS
from lexboard.systems.builtin.fusion.stages import PromptedFilling
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.languages import language
from lexboard.systems.models.choice import Model

_LOWEST_LOG_PROBABILITY = -16.0
_MODEL_SOURCE = "masked_lm"
_MODEL_WORDS = 32
_DICTIONARY_WORDS = 40
_MIN_DICTIONARY_ZIPF = 2.0
_FUNCTION_WORD_ZIPF = 6.4
#: Words on each side of the target in the prompts.
_CONTEXT = 16


class Pooling:
    def __init__(self, runtime: Runtime, model: Model, dictionaries: Dictionaries) -> None:
        self._runtime, self._dictionaries = runtime, dictionaries
        self._prompts = PROMPTS[dictionaries.lang]
        self._model = model

    def gather(self, instances: Sequence[Instance], lookups: list[Lookup]) -> list[list[Candidate]]:
        """Each target's pool, with what the prompts and the dictionaries say of each word."""
        listed = list(map(self._dictionary_words, lookups))
        return self.describe(instances, lookups, listed, _MODEL_WORDS)

    def describe(
        self,
        instances: Sequence[Instance],
        lookups: list[Lookup],
        words: list[tuple[str, ...]],
        guesses: int = 0,
    ) -> list[list[Candidate]]:
        """The same for given words, and for so many of the masked model's own."""
        pools = [Pool(i.around(_CONTEXT), own) for i, own in zip(instances, words, strict=True)]
        stage = PromptedFilling(self._model, tuple(self._prompts.values()), guesses)
        return list(map(self._candidates, pools, lookups, self._runtime.run(stage, pools)))

    def _dictionary_words(self, lookup: Lookup) -> tuple[str, ...]:
        """The words that most dictionaries agree on and that are most common, inflected."""
        mentions = Counter(word for words in lookup.lists.values() for word in dict.fromkeys(words))
        worth = {
            word: count + frequency
            for word, count in mentions.items()
            if (frequency := self._dictionaries.zipf(word)) >= _MIN_DICTIONARY_ZIPF
        }
        best = sorted(worth, key=lambda word: -worth[word])[:_DICTIONARY_WORDS]
        return tuple(dict.fromkeys(form for word in best for form in lookup.inflect(word)))

    def _candidates(
        self, listed: Pool, lookup: Lookup, filled: dict[str, list[float]]
    ) -> list[Candidate]:
        lemma = self._dictionaries.lemma
        lemmas = {name: list(map(lemma, words)) for name, words in lookup.lists.items()}
        target, row = lemma(listed.instance.target), []
        for word, (pieces, share, *scores) in filled.items():
            is_sound = word in listed.words or self._is_content_word(word)
            is_target = language(listed.instance.lang).is_same_word(word, listed.instance.target)
            if is_target or not is_sound or target in map(lemma, (word, *word.split())):
                continue
            floored = [max(score + share, _LOWEST_LOG_PROBABILITY) for score in scores]
            features = {f"lm_{name}": s for name, s in zip(self._prompts, floored, strict=True)}
            features["lm_mean"] = fmean(floored)
            features["lm_share"] = max(share, -8)
            features["word_pieces"] = min(pieces, 4)
            features["word_is_one_piece"] = float(pieces == 1)
            sources = [_MODEL_SOURCE] * (word not in listed.words)
            for name, entries in lemmas.items():
                count = entries.count(lemma(word))
                features[f"listed_{name}"] = math.log2(1 + count)
                features[f"listed_{name}_early"] = (
                    count and (1 + entries.index(lemma(word))) ** -0.5
                )
                sources += [name] * bool(count)
            row.append(Candidate(word, tuple(sources), features))
        return row

    def _is_content_word(self, word: str) -> bool:
        """The model also guesses function words, and first pieces that only look like words."""
        dictionaries = self._dictionaries
        return dictionaries.zipf(word) < _FUNCTION_WORD_ZIPF and dictionaries.knows(word)


def listings(candidate: Candidate) -> int:
    """How many dictionaries give this word for the target, counting up to three."""
    return min(sum(source != _MODEL_SOURCE for source in candidate.sources), 3)


def promise(candidate: Candidate) -> float:
    """A fixed rule, so that refitting the ranker never changes what the models are run on."""
    scores = candidate.scores
    return 6 * scores["meaning_word"] + 0.4 * scores["lm_mean"] + listings(candidate)


def shortlist(row: list[Candidate], count: int) -> list[Candidate]:
    return sorted(row, key=promise, reverse=True)[:count]
