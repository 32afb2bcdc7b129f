"""Pooling the candidates of `fusion`, and describing each by numbers."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from lexboard.systems.fusion.dictionaries import Lookup, open_dictionaries
from lexboard.systems.fusion.prompts import PROMPTS, prompted
from lexboard.systems.fusion.stages import MeaningKept, PromptedFilling, WordProbability
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.ranking import ranks
from lexboard.systems.parts.scorers import TextSimilarity
from lexboard.systems.parts.words import stem, zipf
from lexboard.systems.runtime import Runtime

_MODEL_WORDS = 24
_DICTIONARY_WORDS = 40
_MIN_DICTIONARY_ZIPF = 2.0
_FUNCTION_WORD_ZIPF = 6.4
#: Words on each side of the target in the prompts, and in the passes that run once per candidate.
_WIDE, _NARROW = 16, 5
_LOWEST_LOG_PROBABILITY = -14.0


class Features:
    """A feature's name starts with its group: `lm`, `meaning`, `listed`, `word` or `form`."""

    def __init__(self, runtime: Runtime, lang: str, masked_model: Model, encoder: Model) -> None:
        self._runtime, self._lang = runtime, lang
        self._masked_model, self._encoder = masked_model, encoder
        self._dictionaries = open_dictionaries(runtime, lang)

    def candidates(self, instances: Sequence[Instance], count: int) -> list[list[Candidate]]:
        """For each instance, the `count` most promising words with all their features."""
        lookups = self._dictionaries.look_up(instances)
        pools = self._pool(instances, lookups)
        queries = [(i.target.lower(), _words(row)) for i, row in zip(instances, pools, strict=True)]
        similarities = self._runtime.run(TextSimilarity(self._encoder), queries)
        for row, values in zip(pools, similarities, strict=True):
            _describe(row, "meaning_word", values)
        shortlists = [_shortlist(row, count) for row in pools]
        self._add_context(instances, shortlists)
        for instance, lookup, row in zip(instances, lookups, shortlists, strict=True):
            for candidate in row:
                candidate.scores.update(
                    self._of_word(candidate.word, instance.target.lower(), lookup)
                )
        return shortlists

    def _pool(self, instances: Sequence[Instance], lookups: list[Lookup]) -> list[list[Candidate]]:
        prompts, lemma = PROMPTS[self._lang], self._dictionaries.lemma
        stage = PromptedFilling(self._masked_model, tuple(prompts.values()), _MODEL_WORDS)
        listed = [
            Pool(instance.around(_WIDE), self._dictionary_words(lookup))
            for instance, lookup in zip(instances, lookups, strict=True)
        ]
        pools = []
        for pool, lookup, filled in zip(
            listed, lookups, self._runtime.run(stage, listed), strict=True
        ):
            lemmas = {name: list(map(lemma, words)) for name, words in lookup.lists.items()}
            row = []
            for word, (pieces, *scores) in filled.items():
                is_sound = word in pool.words or self._is_content_word(word)
                if is_sound and lemma(word) != lemma(pool.instance.target):
                    sources = [name for name in lemmas if lemma(word) in lemmas[name]]
                    features = {
                        "word_pieces": min(pieces, 4),
                        "word_is_one_piece": float(pieces == 1),
                    }
                    for name, score in zip(prompts, scores, strict=True):
                        features[f"lm_{name}"] = max(score, _LOWEST_LOG_PROBABILITY)
                    features |= _membership(lemma(word), lemmas)
                    proposed = [] if word in pool.words else ["masked_lm"]
                    row.append(Candidate(word, (*proposed, *sources), features))
            _describe(row, "lm_mean", [_mean(c, "lm_") for c in row])
            pools.append(row)
        return pools

    def _is_content_word(self, word: str) -> bool:
        """The model also guesses function words, and first pieces that only look like words."""
        return self._zipf(word) < _FUNCTION_WORD_ZIPF and self._dictionaries.knows(word)

    def _dictionary_words(self, lookup: Lookup) -> tuple[str, ...]:
        """The words that most dictionaries agree on and that are most common, inflected."""
        mentions = Counter(word for words in lookup.lists.values() for word in dict.fromkeys(words))
        worth = {
            word: count + frequency
            for word, count in mentions.items()
            if (frequency := self._zipf(word)) >= _MIN_DICTIONARY_ZIPF
        }
        best = sorted(worth, key=lambda word: -worth[word])[:_DICTIONARY_WORDS]
        return tuple(dict.fromkeys(map(lookup.inflect, best)))

    def _add_context(self, instances: Sequence[Instance], rows: list[list[Candidate]]) -> None:
        pools = [
            Pool(i.around(_NARROW), _words(row)) for i, row in zip(instances, rows, strict=True)
        ]
        for row, pairs in zip(
            rows, self._runtime.run(MeaningKept(self._encoder), pools), strict=True
        ):
            _describe(row, "meaning_sentence", [-math.log(1.005 - pair[0]) for pair in pairs])
            _describe(row, "meaning_in_context", [pair[1] for pair in pairs])
        if self._lang == "en":
            return  # Nearly every simple English word is one piece.
        joined = [Pool(prompted(p.instance, PROMPTS[self._lang]["or"]), p.words) for p in pools]
        scores = self._runtime.run(WordProbability(self._masked_model), joined)
        for row, values in zip(rows, scores, strict=True):
            _describe(row, "lm_whole_word", [max(v, 2 * _LOWEST_LOG_PROBABILITY) for v in values])

    def _zipf(self, text: str) -> float:
        """A phrase counts as ten times rarer than its rarest word for each further word."""
        words = text.split()
        return min(zipf(self._runtime, word, self._lang) for word in words) - len(words) + 1

    def _of_word(self, word: str, target: str, lookup: Lookup) -> dict[str, float]:
        dictionaries, frequency = self._dictionaries, self._zipf(word)
        own, theirs = dictionaries.synonyms(word), dictionaries.synonyms(target)
        features = {
            "listed_shared_synonyms": len(own & theirs)
            / math.sqrt((len(own) + 1) * (len(theirs) + 1)),
            "listed_anywhere": bool(own),
            "listed_antonym": dictionaries.lemma(word) in lookup.antonyms,
            "word_zipf": min(frequency, 5),
            "word_zipf_excess": max(frequency - 5, 0),
            "word_rarer_than_target": max(self._zipf(target) - frequency, 0),
            "word_lemma_zipf": min(self._zipf(dictionaries.lemma(word)), 5.5),
            "word_length": min(len(word), 16),
            "word_is_phrase": " " in word,
            "form_agrees": lookup.agrees(word),
            "form_same_stem": stem(word, self._lang) == stem(target, self._lang),
            "form_same_start": word[:4] == target[:4],
            "form_contains": word in target or target in word,
            "form_spelling": SequenceMatcher(None, word, target).ratio(),
            "form_same_number": word.endswith("s") == target.endswith("s"),
            **{f"form_ending_{n}": word[-n:] == target[-n:] for n in (1, 2, 3)},
        }
        return {name: float(value) for name, value in features.items()}


def _words(row: Sequence[Candidate]) -> tuple[str, ...]:
    return tuple(candidate.word for candidate in row)


def _mean(candidate: Candidate, prefix: str) -> float:
    values = [value for name, value in candidate.scores.items() if name.startswith(prefix)]
    return sum(values) / len(values)


def _membership(lemma: str, lists: dict[str, list[str]]) -> dict[str, float]:
    features = {}
    for name, lemmas in lists.items():
        features[f"listed_{name}"] = math.log2(1 + lemmas.count(lemma))
        features[f"listed_{name}_early"] = (
            (1 + lemmas.index(lemma)) ** -0.5 if lemma in lemmas else 0
        )
    return features


def _describe(row: Sequence[Candidate], name: str, values: Sequence[float]) -> None:
    """Add a feature, and the logarithm of the rank that it gives."""
    for candidate, value, rank in zip(row, values, ranks(values), strict=True):
        candidate.scores.update({name: value, f"{name}_rank": math.log(rank)})


def _shortlist(row: list[Candidate], count: int) -> list[Candidate]:
    """A fixed rule, so that refitting the ranker never changes what the models are run on."""

    def promise(candidate: Candidate) -> float:
        listings = sum(source != "masked_lm" for source in candidate.sources)
        scores = candidate.scores
        return 6 * scores["meaning_word"] + 0.4 * scores["lm_mean"] + min(listings, 3)

    return sorted(row, key=promise, reverse=True)[:count]
