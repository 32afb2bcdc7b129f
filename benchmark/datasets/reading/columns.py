"""What each column holds, by the names in a header or in `--columns`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from lexboard.systems import InputError

#: Whether a table's words are people's answers or a system's candidates.
Content = Literal["answers", "candidates"]

#: For each role, its names in groups. The first group that a header uses decides.
_NAMES = {
    "sentence": ("sentence", "sent|conte[xk]to?|te[xk]to?|frase|oración|sentença|satz|phrase|zin"),
    "target": (
        "target(word)?",
        "(complex|hard|difficult)word",
        "word|token|pala[bv]ra.*|wort|mot|parola|woord",
        "complex|lemma",
    ),
    "lang": ("lang|language",),
    "start": ("(target|char)?(start|begin)(offset|char|index)?|offset(start)?",),
    "end": ("(target|char|offset)?end(offset|char|index)?",),
    "position": ("(target|token|word)?position|(target|token|word)(index|idx)",),
    "list": ("list",),
}
_WORDS = {
    "answers": r"(gold|human)\w*|answer|reference|label|annotation",
    "candidates": "prediction|pred|predicted|output|candidate",
    "either": "substitute|substitution|sub|synonym|replacement|simplification|suggestion|"
    "alternative|sustituto|substituto|sin[óô]nimo|simple(r|word|rword)?",
}
_SKIPPED = ("", "-")


@dataclass(frozen=True)
class Columns:
    """The place of each role's column, counted from zero."""

    sentence: int
    target: int
    words: tuple[int, ...] = ()
    #: Every cell from this place on is a word too.
    rest: int | None = None
    #: A cell that holds all the words.
    list: int | None = None
    lang: int | None = None
    start: int | None = None
    end: int | None = None
    position: int | None = None
    extras: dict[str, int] = field(default_factory=dict)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _places(role: str, header: Sequence[str]) -> list[int]:
    names = list(map(_plain, header))
    groups = (
        [at for at, name in enumerate(names) if re.fullmatch(f"({group})s?", name)]
        for group in _NAMES[role]
    )
    return next(filter(None, groups), [])


def is_header(cells: Sequence[str]) -> bool:
    """Whether these cells name a sentence's column and a target's."""
    names = [cell for cell in cells if len(cell) < 40]
    return bool(_places("sentence", names) and _places("target", names))


def named_columns(
    header: Sequence[str], content: Content, renamed: Sequence[tuple[str, str]] = ()
) -> Columns:
    """The columns by their names. `renamed` pairs a role with the name of its column."""
    header = [name.strip() for name in header]
    while header and not header[-1]:
        header.pop()
    given = _given_places(header, renamed)
    # A column that has been given a role is not recognised as anything else.
    free = ["" if any(at in own for own in given.values()) else n for at, n in enumerate(header)]
    roles = {}
    for role in _NAMES:
        places = given.get(role) or _places(role, free)
        if len(places) > 1:
            raise _ambiguous(f"the {role}", [header[at] for at in places])
        if places:
            roles[role], free[places[0]] = places[0], ""
    for role in {"sentence", "target"} - roles.keys():
        raise InputError(f"No column names the {role} among: {', '.join(header)[:300]}.")
    words = given.get("words") or ([] if "list" in roles else _word_places(free, content))
    extras = {n: at for at, n in enumerate(free) if n not in _SKIPPED and at not in words}
    rest = None if header[-1] == "-" or "list" in roles else len(header)
    return Columns(words=tuple(words), rest=rest, extras=extras, **roles)


def _given_places(header: list[str], renamed: Sequence[tuple[str, str]]) -> dict[str, list[int]]:
    given: dict[str, list[int]] = {}
    for word, name in renamed:
        role = next((role for role in _NAMES if _places(role, [word])), "")
        if not (role or _kind(word)):
            raise InputError(f"'{word}' is none of: {', '.join(_NAMES)}, answers, candidates.")
        if name not in header:
            raise InputError(f"There is no column '{name}' among: {', '.join(header)[:300]}.")
        given.setdefault(role or "words", []).append(header.index(name))
    return given


def _kind(stem: str) -> str | None:
    return next(
        (k for k, name in _WORDS.items() if re.fullmatch(f"({name})s?", _plain(stem))), None
    )


def _word_places(header: list[str], content: Content) -> list[int]:
    """The one column, or series of numbered columns, that holds the words."""
    series: dict[str, list[tuple[int, int]]] = {}
    for at, name in enumerate(header):
        stem = _plain(name).rstrip("0123456789")
        number = _plain(name).removeprefix(stem)
        if _kind(stem) or number:
            series.setdefault(stem, []).append((int(number or 0), at))
    # The last kind is a series of any other name, such as c1, c2.
    for kind in (content, "either", *_WORDS, None):
        stems = [stem for stem in series if _kind(stem) == kind]
        stems = [stem for stem in stems if kind or len(series[stem]) > 1 or len(stem) < 2]
        if len(stems) > 1:
            raise _ambiguous(f"the {content}", [header[series[stem][0][1]] for stem in stems])
        if stems:
            return [at for _, at in sorted(series[stems[0]])]
    return []


def _ambiguous(what: str, names: list[str]) -> InputError:
    return InputError(f"Cannot tell which column holds {what}: {' or '.join(names)}.")
