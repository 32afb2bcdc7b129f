"""Language codes and names, as IETF's BCP 47 has them."""

from contextlib import suppress
from functools import cache

from lexboard.systems.errors import InputError

#: Many short words, such as "adj", happen to be the code of a language that few people speak.
_MANY_SPEAKERS = 1_000_000


@cache
def language_code(text: str) -> str:
    """The shortest code of a language, such as `pt` for `pt-BR`, `por` or `Portuguese`."""
    import langcodes

    text = text.strip()
    if langcodes.tag_is_valid(text):
        code = langcodes.get(text).prefer_macrolanguage().language
    else:
        code = _code_of_name(text)
    if not code:
        raise InputError(f"'{text[:40]}' is not a language. Give a code, such as en, nl or pt-BR.")
    return code


def _code_of_name(name: str) -> str | None:
    import langcodes

    with suppress(LookupError):
        found = langcodes.find(name)
        # The search also accepts any text that starts with a name.
        if name.casefold() in (found.language_name().casefold(), found.autonym().casefold()):
            return found.prefer_macrolanguage().language
    return None


@cache
def language_name(code: str) -> str:
    """A language's name in English. What is not a code stands for itself."""
    import langcodes

    return langcodes.get(code).display_name() if langcodes.tag_is_valid(code) else code


def names_a_major_language(text: str) -> bool:
    """Whether a text that could be anything is plainly a language's code or name."""
    import langcodes

    try:
        return langcodes.get(language_code(text)).speaking_population() >= _MANY_SPEAKERS
    except InputError:
        return False
