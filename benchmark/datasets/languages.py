"""Which language each of a user's rows is in."""

from collections.abc import Sequence

from lexboard.benchmark.datasets.reading import Row
from lexboard.systems import InputError
from lexboard.systems.languages.codes import language_name
from lexboard.systems.languages.identification import likeliest_language, other_languages

#: Names and quotations make a few sentences of any set look foreign.
_STRAY_SHARE = 0.25


def by_language(
    rows: list[Row], wanted: Sequence[str], source: str
) -> tuple[dict[str, list[Row]], str]:
    """Each language's rows, and a note if the language had to be told from the text."""
    named = list(dict.fromkeys(row.lang for row in rows if row.lang))
    if len(named) > 1:
        if unnamed := next((row for row in rows if not row.lang), None):
            raise InputError(f"{source}, line {unnamed.line}: the language is missing.")
        return {lang: [row for row in rows if row.lang == lang] for lang in named}, ""
    if len(langs := named or wanted) > 1:
        raise InputError(
            f"{source} has no column that gives each row's language. Add one, or name a single "
            "language with --lang."
        )
    if langs:
        return {langs[0]: rows}, ""
    lang = _identified([row.sentence for row in rows], source)
    note = f"{source} is taken to be in {language_name(lang)}, as with --lang {lang}."
    return {lang: rows}, note * (lang != "en")


def _identified(sentences: list[str], source: str) -> str:
    """English, unless the text plainly is not."""
    if sum(other_languages(sentences, "en").values()) <= _STRAY_SHARE:
        return "en"
    lang = likeliest_language(sentences)
    others = other_languages(sentences, lang)
    if sum(others.values()) > _STRAY_SHARE:
        names = ", ".join(map(language_name, [lang, *others][:4]))
        raise InputError(
            f"{source} seems to mix languages ({names}). Give it a column `language`, or name "
            "its one language with --lang."
        )
    return lang


def doubt_about(sentences: Sequence[str], lang: str) -> str:
    """A warning if most of the sentences are plainly not in the language that was named."""
    if sum(other_languages(sentences, lang).values()) <= 0.5:
        return ""
    found = likeliest_language(sentences)
    return (
        f"These sentences look like {language_name(found)}, but are run as "
        f"{language_name(lang)}, as you asked. Did you mean --lang {found}?"
    )
