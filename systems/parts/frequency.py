"""How common words are."""

from collections.abc import Mapping

from lexboard.systems.runtime import Runtime


def frequencies(runtime: Runtime, lang: str) -> Mapping[str, float]:
    """Each lower-case word's share of running text, from wordfreq."""

    def load() -> Mapping[str, float]:
        import wordfreq

        return wordfreq.get_frequency_dict(lang, "best")

    return runtime.load("frequencies", lang, load)
