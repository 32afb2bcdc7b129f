"""Finding the list of words in an untidy reply."""

import re
from collections.abc import Callable
from unicodedata import east_asian_width, normalize

from lexboard.systems.builtin.llm.reasoning import answer_in
from lexboard.systems.builtin.llm.structures import LABEL, json_items, table_items

_MAX_WORDS = 4
#: In a script of wide characters, which has no spaces to count.
_MAX_WIDE_CHARACTERS = 12
#: Ten words with their explanations need far less.
_MAX_ANSWER_CHARACTERS = 20_000
#: Full-width and Arabic punctuation and curly quotes, as the ASCII that the patterns look for.
_PUNCTUATION = str.maketrans(
    "\u2019\u201c\u201d\u201e«»「」\uff0c、\u060c\uff1b\u061b\uff1a\uff08\uff09\uff0e。\u0964"
    "\uff01\uff1f\u3000\xa0",
    '\'""""""",,,;;:()...!?  ',
)
_NUMBER = r"\(?\d{1,2}(?:\.-|[.):,]| ?-(?= ))"
_ITEM = re.compile(rf"(?m)^( *)[>#]* ?(?:\**({_NUMBER})|[-*•+] |・)(.*)")
_NEXT_NUMBER = re.compile(r" \d{1,2}[.)] ")
_EXPLANATION = re.compile(r"\s[-=/]>?|[-=]>|[:(,/\u2013\u2014→]")
_REFUSAL = re.compile(
    r"(?i)\W*((i am |i'm )?sorry\W|i (can ?not|can't|won't|am unable|apologi[sz]e)|as an ai"
    r"|lo siento|no puedo|desculpe|sinto muito|não posso)"
)
_SPECIAL_TOKEN = re.compile(r"\[(MASK|UNK|SEP|CLS|PAD|/?INST)\]")
_CONJUNCTION = re.compile(r"^(and|or|y|o|e|ou)\s+")
_QUOTED = re.compile(r'"([^"\n]+)"|\*\*([^*\n]+)\*\*')


def parse_reply(
    text: str, target: str, is_cut_off: bool = False, cased: Callable[[str], str] = str.lower
) -> list[str]:
    """A reply's substitutes in order, each once and without the target."""
    text = answer_in(normalize("NFC", text).replace("\u2019", "'"), is_cut_off)
    text = re.sub(r"(?m)^ *```\w*", "", text[:_MAX_ANSWER_CHARACTERS]).strip("\n")
    if (items := json_items(text, target)) is None:
        text = text.replace("\r", "").expandtabs(4).translate(_PUNCTUATION)
        items = table_items(text, target) or _listed_items(text) or _loose_items(text, is_cut_off)
        if is_cut_off and items and _is_unfinished(items[-1], text):
            items.pop()
    words = (_word(_head(item.translate(_PUNCTUATION), target)) for item in items)
    cased_words = dict.fromkeys(cased(word) for word in words if word)
    return [word for word in cased_words if word.lower() != target.lower()]


def is_refusal(text: str) -> bool:
    return _REFUSAL.match(answer_in(text, False).translate(_PUNCTUATION)) is not None


def _is_unfinished(item: str, text: str) -> bool:
    """Whether the text ends within this item's word."""
    return text.endswith(item) and not (_EXPLANATION.search(item) or item.endswith((".", "*", '"')))


def _listed_items(text: str) -> list[str]:
    """What follows the numbers or, with none, the bullets. Indented items only explain."""
    items = _ITEM.findall(re.sub(r"(?<=:) (?=1[.)] )", "\n", text))
    items = [item for item in items if item[1]] or items
    margin = min((len(indent) for indent, _, _ in items), default=0)
    # One space more may only line up 9. with 10.
    lines = (rest for indent, _, rest in items if len(indent) <= margin + 1)
    return [item.strip() for line in lines for item in _NEXT_NUMBER.split(line)]


def _loose_items(text: str, is_cut_off: bool) -> list[str]:
    """Words between commas, or one a line, or quoted in prose that was finished."""
    if _REFUSAL.match(text):
        return []
    lines = [line.rpartition(":")[2].strip() for line in text.split("\n")]
    readings: list[list[str]] = [[]]
    readings += (
        [_CONJUNCTION.sub("", part.strip()) for part in re.split(r"[,;|]", line.partition(". ")[0])]
        for line in lines
    )
    readings.append([line for line in lines if not line.endswith(("!", "?"))])
    if not is_cut_off:
        readings.append([quoted or bold for quoted, bold in _QUOTED.findall(text)])
    return max(readings, key=lambda items: sum(map(_weight, items)))


def _weight(item: str) -> float:
    """Single words speak for a reading, and prose against it."""
    word = "" if "," in item.rstrip(",") else _word(_head(item, ""))
    return 1 / len(word.split()) if word else -0.5 * bool(item)


def _head(item: str, target: str) -> str:
    """An item without its number, a label or the target before it, or an explanation after it."""
    first, *others = _EXPLANATION.split(re.sub(rf"^ *{_NUMBER}", "", item))
    word = _word(first)
    if others and word and (word.lower() == target.lower() or LABEL.fullmatch(word)):
        is_lead_in = re.match(r" *(:|[-=]>|→)", item.partition(first)[2])
        return others[0] if is_lead_in else first
    # A whole sentence, with the word in bold.
    return first if word else next(iter(re.findall(r"\*\*([^*]+)\*\*", first)), "")


def _word(item: str) -> str:
    if _SPECIAL_TOKEN.search(item):
        return ""
    parts = item.strip(" \"'`*_.,;![]").split()
    word = " ".join(parts)
    wide = sum(east_asian_width(character) == "W" for character in word)
    is_short = len(parts) <= _MAX_WORDS and wide <= _MAX_WIDE_CHARACTERS
    return (
        word if is_short and re.fullmatch(r"[^\W\d_][^\d,.;!?\"<>{}*|\ud800-\udfff]*", word) else ""
    )
