"""Spanish and Portuguese inflection: choosing among a lemma's forms by the target's ending."""

import re

from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.languages.words import frequencies, word_forms

_CONJUGATIONS = ("ar", "er", "ir")
_PARTICIPLES = [f"ad{end} id{end} id{end}" for end in ("o", "a", "os", "as")]
#: The regular endings that differ between the three conjugations.
_ENDINGS = {
    "es": [
        *_PARTICIPLES,
        *("a e e", "an en en", "e a a", "en an an", "ando iendo iendo", "amos emos imos"),
        *("ó ió ió", "aron ieron ieron", "aba ía ía", "aban ían ían", "ara iera iera"),
        *(f"a{end} e{end} i{end}" for end in ("r", "rá", "rán", "ría", "rían", "rse")),
    ],
    "pt": [
        *_PARTICIPLES,
        *(
            "a e e",
            "a e i",
            "am em em",
            "e a a",
            "em am am",
            "ou eu iu",
            "ava ia ia",
            "avam iam iam",
        ),
        *(
            f"a{end} e{end} i{end}"
            for end in ("r", "ndo", "mos", "ram", "rem", "rá", "rão", "ria", "riam", "sse", "ssem")
        ),
    ],
}
#: Common verbs whose forms look nothing like regular ones, as `regular:true`. A verb that starts
#: with a hyphen also stands for its compounds.
_IRREGULAR = {
    "es": {
        "ser": "se:es sen:son sió:fue sieron:fueron sía:era sían:eran",
        "ir": "e:va en:van ió:fue ieron:fueron ía:iba ían:iban",
        "dar": "dó:dio daron:dieron",
        "estar": "esta:está estan:están estó:estuvo estaron:estuvieron",
        "decir": "deció:dijo decieron:dijeron decido:dicho decida:dicha",
        "-tener": "tenió:tuvo tenieron:tuvieron",
        "-hacer": "hació:hizo hacido:hecho hacida:hecha hacidos:hechos hacidas:hechas",
        "-poner": "ponió:puso ponido:puesto ponida:puesta ponidos:puestos ponidas:puestas",
        "-ducir": "dució:dujo ducieron:dujeron",
    },
    "pt": {
        "ser": "se:é sem:são seu:foi seram:foram sia:era siam:eram",
        "ir": "e:vai em:vão iu:foi iram:foram",
        "dar": "da:dá dam:dão dou:deu daram:deram",
        "estar": "esta:está estam:estão estou:esteve estaram:estiveram",
        "ter": "te:tem tem:têm teu:teve teram:tiveram tia:tinha tiam:tinham",
        "dizer": "dize:diz dizeu:disse dizeram:disseram dizido:dito",
        "-fazer": "faze:faz fazeu:fez fazeram:fizeram fazido:feito fazida:feita",
        "-duzir": "duze:duz",
    },
}
#: As a share of running text.
_RAREST_VERB = 1e-7
_REFLEXIVE = re.compile(r"(?<=[aei]r)-?se\b")


def is_infinitive(lemma: str) -> bool:
    """Whether a lemma, or a phrase's first word, ends as an infinitive does."""
    return _REFLEXIVE.sub("", lemma).partition(" ")[0].endswith(_CONJUGATIONS)


def shared_ending(one: str, other: str) -> int:
    """How many of their last four letters two words have in common."""
    return sum(one[-letters:] == other[-letters:] for letters in range(1, 5))


class Inflector:
    """Puts lemmas into the form that a target has."""

    def __init__(self, runtime: Runtime, lang: str) -> None:
        self.dictionary = word_forms(runtime, lang)
        self._frequencies = frequencies(runtime, lang)
        self._irregular = {
            verb: dict(pair.split(":") for pair in pairs.split())
            for verb, pairs in _IRREGULAR[lang].items()
        }
        self._endings = [
            dict(zip(_CONJUGATIONS, row.split(), strict=True)) for row in _ENDINGS[lang]
        ]

    def lemmas(self, word: str) -> list[str]:
        """All that a word could be a form of: itself, a noun or adjective, or a regular verb."""
        singular = word.removesuffix("s")
        nominal = [singular, *[singular[:-1] + "o"] * singular.endswith("a")]
        stems = (
            word.removesuffix(ending) + conjugation
            for row in self._endings
            for conjugation, ending in row.items()
            if word.endswith(ending)
        )
        verbs = [verb for verb in stems if self._frequencies.get(verb, 0) > _RAREST_VERB]
        return list(dict.fromkeys([word, self.dictionary.lemma(word), *nominal, *verbs]))

    def inflect(self, lemma: str, target: str, target_lemma: str) -> str:
        """The form of `lemma` that is to it what `target` is to `target_lemma`."""
        target = target.lower()
        if target == target_lemma:
            return lemma
        # A finite verb's pronoun stands before it, and is the sentence's own.
        head, space, rest = _REFLEXIVE.sub("", lemma).partition(" ")
        verb = self._regular_verb(head, target, target_lemma)
        if verb and (irregular := self._irregular_verb(head, verb)):
            return irregular + space + rest
        model, regular = verb or target, verb or _regular_nominal(head, target, target_lemma)
        # The dictionary gives each form one lemma, so "duras" is under "durar" and not "duro".
        forms = self.dictionary.forms(head) + [regular] * (regular in self._frequencies)
        if not head.endswith(_CONJUGATIONS):
            # Gender and number add two letters at most. Longer forms are superlatives and the like.
            forms = [form for form in forms if len(form) <= len(head) + 2]

        def likeness(form: str) -> tuple[int, float]:
            return shared_ending(form, model), self._frequencies.get(form, 0.0)

        return max(forms, key=likeness) + space + rest

    def _irregular_verb(self, lemma: str, regular: str) -> str | None:
        for verb, forms in self._irregular.items():
            prefix = lemma.removesuffix(verb[1:]) if verb.startswith("-") else ""
            if lemma == prefix + verb.lstrip("-"):
                form = forms.get(regular.removeprefix(prefix))
                return form and prefix + form
        return None

    def _regular_verb(self, lemma: str, target: str, target_lemma: str) -> str | None:
        """What a verb would be in the target's tense and person if it were regular."""
        own, other = target_lemma[-2:], lemma[-2:]
        if own not in _CONJUGATIONS or other not in _CONJUGATIONS:
            return None
        rows = [row for row in self._endings if target.endswith(row[own])]
        exact = [row for row in rows if target == target_lemma[:-2] + row[own]]
        best = max(exact or rows, key=lambda row: len(row[own]), default=None)
        return lemma[:-2] + best[other] if best else None


def _regular_nominal(lemma: str, target: str, target_lemma: str) -> str:
    """What a noun or adjective would be in the target's gender and number if it were regular."""
    singular = target.removesuffix("s")
    varies_in_gender = target_lemma.endswith("o") or singular.endswith(("ada", "ida"))
    if lemma.endswith("o") and singular.endswith("a") and varies_in_gender:
        lemma = lemma[:-1] + "a"
    return lemma + "s" * (target.endswith("s") and lemma.endswith(tuple("aeo")))
