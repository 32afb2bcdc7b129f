"""Describing each candidate of `fusion` by numbers.

A feature's name starts with its group: `lm`, `meaning`, `listed`, `word` or `form`.
"""

import math
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import chain

from lexboard.systems.builtin.fusion.dictionaries import Lookup, open_dictionaries
from lexboard.systems.builtin.fusion.pooling import Pooling, listings, shortlist
from lexboard.systems.builtin.fusion.prompts import PROMPTS
from lexboard.systems.builtin.fusion.stages import MeaningKept
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.languages.words import stem
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.ranking import ranks
from lexboard.systems.parts.scorers import TextSimilarity

#: Words on each side of the target in the passes that run once per candidate.
_CONTEXT = 5


class Features:
    def __init__(self, runtime: Runtime, lang: str, masked_model: Model, encoder: Model) -> None:
        self._runtime, self._lang = runtime, lang
        self._encoder = encoder
        self._dictionaries = open_dictionaries(runtime, lang)
        self._pooling = Pooling(runtime, masked_model, self._dictionaries)

    def candidates(
        self, instances: Sequence[Instance], count: int, proposed: Sequence[Iterable[str]] = ()
    ) -> list[list[Candidate]]:
        """For each instance, the `count` most promising words with all their features.

        Words that are proposed for it join them. They go through the stages apart, so that the
        stages of the others are shared with a system that proposes none.
        """
        lookups = self._dictionaries.look_up(instances)
        pools = self._pooling.gather(instances, lookups)
        self._add_similarity(instances, pools)
        rows = [shortlist(row, count) for row in pools]
        self._add_context(instances, rows)
        if proposed:
            pairs = zip(proposed, rows, strict=True)
            new = [tuple(w for w in words if w not in _words(row)) for words, row in pairs]
            joining = self._pooling.describe(instances, lookups, new)
            self._add_similarity(instances, joining)
            self._add_context(instances, joining)
            for pool, row, more in zip(pools, rows, joining, strict=True):
                pool += more
                row += more
        for instance, lookup, pool, row in zip(instances, lookups, pools, rows, strict=True):
            add_rank(pool, "meaning_word")
            for candidate in row:
                features = self._of_word(candidate.word, instance.target.lower(), lookup)
                candidate.scores.update(features)
            self._add_standing(row)
        return rows

    def _add_similarity(self, instances: Sequence[Instance], rows: list[list[Candidate]]) -> None:
        queries = [(i.target.lower(), _words(row)) for i, row in zip(instances, rows, strict=True)]
        similarities = self._runtime.run(TextSimilarity(self._encoder), queries)
        for candidate, cosine in zip(chain(*rows), chain(*similarities), strict=True):
            candidate.scores["meaning_word"] = cosine

    def _add_context(self, instances: Sequence[Instance], rows: list[list[Candidate]]) -> None:
        pools = [Pool(i.around(_CONTEXT), _words(r)) for i, r in zip(instances, rows, strict=True)]
        cosines = self._runtime.run(MeaningKept(self._encoder), pools)
        for candidate, (sentence, word) in zip(chain(*rows), chain(*cosines), strict=True):
            candidate.scores["meaning_sentence"] = -math.log(1.005 - sentence)
            candidate.scores["meaning_in_context"] = word

    def _add_standing(self, row: list[Candidate]) -> None:
        """Features that set a candidate against the others."""
        prompts = (f"lm_{name}" for name in PROMPTS[self._lang])
        for name in ("meaning_sentence", "meaning_in_context", "lm_mean", *prompts):
            add_rank(row, name)
        lemma = {c.word: self._dictionaries.lemma(c.word) for c in row}
        synonyms = {c.word: self._dictionaries.synonyms(c.word) for c in row}
        promise = {
            c.word: math.exp(
                6 * c.scores["meaning_in_context"] + 0.4 * c.scores["lm_mean"] + listings(c) / 2
            )
            for c in row
        }
        for candidate in row:
            word, scores = candidate.word, candidate.scores
            forms = [other for other in row if lemma[other.word] == lemma[word]]
            support = sum(
                weight
                for other, weight in promise.items()
                if lemma[other] != lemma[word]
                and (lemma[other] in synonyms[word] or lemma[word] in synonyms[other])
            )
            lag = scores["lm_mean"] - max(other.scores["lm_mean"] for other in row)
            scores["listed_with_rivals"] = math.sqrt(support / sum(promise.values()))
            scores["listed_at_all"] = float(listings(candidate) > 0)
            scores["lm_lag_if_listed"] = lag * scores["listed_at_all"]
            scores["lm_lag_if_split"] = lag * (1 - scores["word_is_one_piece"])
            best_form = max(form.scores["lm_plain"] for form in forms)
            scores["form_fits_best"] = float(scores["lm_plain"] == best_form)
            kin = (other for other in promise if stem(other, self._lang) == stem(word, self._lang))
            scores["form_best_of_stem"] = float(word == max(kin, key=promise.__getitem__))
            agreeing = (form.scores["form_agrees"] for form in forms)
            scores["form_other_agrees"] = float(any(agreeing) and not scores["form_agrees"])

    def _of_word(self, word: str, target: str, lookup: Lookup) -> dict[str, float]:
        dictionaries = self._dictionaries
        zipf, lemma = dictionaries.zipf(word), dictionaries.lemma(word)
        own, theirs = dictionaries.synonyms(word), dictionaries.synonyms(target)
        overlap = len(own & theirs) / math.sqrt((len(own) + 1) * (len(theirs) + 1))
        features = {
            "listed_shared_synonyms": overlap,
            "listed_has_synonyms": bool(own),
            "listed_synonym_count": math.log(1 + len(own)),
            "listed_antonym": lemma in lookup.antonyms,
            "word_zipf_to_3.5": min(zipf, 3.5),
            "word_zipf_to_5": min(zipf, 5),
            "word_zipf_past_5": max(zipf - 5, 0),
            "word_rarer_than_target": max(dictionaries.zipf(target) - zipf, 0),
            "word_lemma_zipf": min(dictionaries.zipf(lemma), 5.5),
            "word_length": min(len(word), 16),
            "word_is_phrase": " " in word,
            "form_agrees": lookup.agrees(word),
            "form_same_stem": stem(word, self._lang) == stem(target, self._lang),
            "form_same_start": word[:4] == target[:4],
            "form_contains": word in target or target in word,
            "form_spelling": SequenceMatcher(None, word, target).ratio(),
            "form_both_lemmas": (word == lemma) == (target == dictionaries.lemma(target)),
            "form_same_number": word.endswith("s") == target.endswith("s"),
            **{f"form_ending_{n}": word[-n:] == target[-n:] for n in (1, 2, 3)},
        }
        return {name: float(value) for name, value in features.items()}


def _words(row: Sequence[Candidate]) -> tuple[str, ...]:
    return tuple(candidate.word for candidate in row)


def add_rank(row: Sequence[Candidate], name: str) -> None:
    """Beside a feature, set the logarithm of the rank that it gives."""
    for candidate, rank in zip(row, ranks([c.scores[name] for c in row]), strict=True):
        candidate.scores[f"{name}_rank"] = math.log(rank)
