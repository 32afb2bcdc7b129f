"""Finding the list of words in an untidy reply."""

import json
import re
from contextlib import suppress

_MAX_WORDS = 4
_REASONING = re.compile(r"(?is)\A.*</(think|thinking|reasoning)>|<(think|thinking|reasoning)>.*\Z")
_ITEM = re.compile(
    r"(?m)(?:^[ \t>*]*(?:\(?\d{1,2}[.):]|\d{1,2} -|[-*•+] )|(?<=\s)\d{1,2}[.)](?=\s))"
)
_EXPLANATION = re.compile(r"\s[-\u2013\u2014=]|[:(\u2013\u2014]|\s->")
_REFUSAL = re.compile(
    r"(?i)\W*((i am |i'm )?sorry\W|i (can ?not|can't|won't|am unable|apologi[sz]e)|as an ai"
    r"|lo siento|no puedo|desculpe|sinto muito|não posso)"
)
_SPECIAL_TOKEN = re.compile(r"\[(MASK|UNK|SEP|CLS|PAD|/?INST)\]")
_CONJUNCTION = re.compile(r"^(and|or|y|o|e|ou)\s+")
_QUOTED = re.compile(r'["\u201c«]([^"\u201c\u201d«»\n]+)["\u201d»]|\*\*([^*\n]+)\*\*')


def parse_reply(text: str, target: str, is_cut_off: bool = False) -> list[str]:
    """A reply's substitutes in order, in lower case, each once and without the target."""
    text = _REASONING.sub("", text).replace("\u2019", "'")
    text = re.sub(r"(?m)^\s*```.*$", "", text).lstrip()
    items = _json_items(text) or _listed_items(text) or _loose_items(text)
    if is_cut_off and items and text.endswith(items[-1]) and text[-1].isalpha():
        items.pop()
    words = dict.fromkeys(map(_word, items))
    return [word for word in words if word not in ("", target.lower())]


def _json_items(text: str) -> list[str]:
    if match := re.search(r'\[\s*"[^\[\]]*\]', text):
        with suppress(ValueError):
            return [item for item in json.loads(match[0]) if isinstance(item, str)]
    return []


def _listed_items(text: str) -> list[str]:
    """What follows each number or bullet, up to the end of its line."""
    return [item.strip(" \t").partition("\n")[0].strip() for item in _ITEM.split(text)[1:]]


def _loose_items(text: str) -> list[str]:
    """Words between commas, or one a line, or quoted in prose."""
    if _REFUSAL.match(text):
        return []
    lines = [line.rpartition(":")[2].strip() for line in text.split("\n")]
    readings = [
        [_CONJUNCTION.sub("", part.strip()) for part in re.split(r"[,;|]", line.partition(". ")[0])]
        for line in lines
    ]
    readings.append([line for line in lines if not line.endswith(("!", "?"))])
    readings.append([quoted or bold for quoted, bold in _QUOTED.findall(text)])
    return max(readings, key=lambda items: sum(map(_weight, items)))


def _weight(item: str) -> float:
    """Single words speak for a reading, and prose against it."""
    word = _word(item)
    return 1 / len(word.split()) if word else -0.5 * bool(item)


def _word(item: str) -> str:
    if _SPECIAL_TOKEN.search(item):
        return ""
    word = _EXPLANATION.split(item)[0].strip(" \t\"'`*_.,;![]\u201c\u201d«»").lower()
    is_word = re.fullmatch(r"[^\W\d_][^\d,.;!?\"<>{}]*", word) and len(word.split()) <= _MAX_WORDS
    return " ".join(word.split()) if is_word else ""
