"""The prompt's own words in each language. A language that has none gets English ones."""

from typing import NamedTuple

from lexboard.systems.languages import language


class Wording(NamedTuple):
    """The prompt's first line, and the labels of an instance's three lines."""

    instruction: str
    sentence: str
    target: str
    answer: str


def wording(lang: str) -> Wording:
    if own := _OWN.get(lang.partition("-")[0]):
        return own
    instruction = (
        f"Replace each hard {language(lang).name} word with a simpler word that means the same "
        "and fits the sentence."
    )
    return Wording(instruction, "Sentence", "Hard word", "Simpler word")


_OWN = {
    "ca": Wording(
        "Substitueix cada paraula difícil per un sinònim més senzill que encaixi a la frase.",
        "Frase",
        "Paraula difícil",
        "Sinònim més senzill",
    ),
    "de": Wording(
        "Ersetze jedes schwierige Wort durch ein einfacheres Synonym, das in den Satz passt.",
        "Satz",
        "Schwieriges Wort",
        "Einfacheres Synonym",
    ),
    "es": Wording(
        "Sustituye cada palabra difícil por un sinónimo más sencillo que encaje en la oración.",
        "Oración",
        "Palabra difícil",
        "Sinónimo más sencillo",
    ),
    "fr": Wording(
        "Remplace chaque mot difficile par un synonyme plus simple qui convient à la phrase.",
        "Phrase",
        "Mot difficile",
        "Synonyme plus simple",
    ),
    "it": Wording(
        "Sostituisci ogni parola difficile con un sinonimo più semplice che si adatti alla frase.",
        "Frase",
        "Parola difficile",
        "Sinonimo più semplice",
    ),
    "ja": Wording(
        "難しい語を、文に合うやさしい同義語に言い換えてください。",
        "文",
        "難しい語",
        "やさしい同義語",
    ),
    "nl": Wording(
        "Vervang elk moeilijk woord door een eenvoudiger synoniem dat in de zin past.",
        "Zin",
        "Moeilijk woord",
        "Eenvoudiger synoniem",
    ),
    "pt": Wording(
        "Substitua cada palavra difícil por um sinônimo mais simples que caiba na frase.",
        "Frase",
        "Palavra difícil",
        "Sinônimo mais simples",
    ),
    "zh": Wording(
        "把每个难词换成更简单、适合句子的同义词。",
        "句子",
        "难词",
        "更简单的同义词",
    ),
}
