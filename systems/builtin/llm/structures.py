"""The words in a reply that is JSON or a Markdown table, without its keys and explanations."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

#: What models call the field or column that holds the substitutes.
LABEL = re.compile(
    r"(?i)((simple|simpler|simplified)[ _]?)?"
    r"(word|substitut(e|ion)|synonym|candidate|replacement|alternative|suggestion|answer|option"
    r"|palabra|palavra)s?[ _]?\d*"
)
_ASIDE = re.compile(
    r"(?i)reason|expla|thought|think|step|analys|note|sentence|context|original|score|rank|^id$"
)
_JSON_START = re.compile(r"""\[\s*(?:\[\s*|\{\s*)?["']|\{\s*["']""")
_RULE = re.compile(r"[ |:]*-[ |:-]*")


def json_items(text: str, target: str) -> list[str] | None:
    """None if the text holds no JSON."""
    values = list(_json_values(text))
    return _items(values, target) if values else None


def _json_values(text: str) -> Iterator[object]:
    from pydantic_core import from_json

    text = text if '"' in text else re.sub(r"(?<!\w)'|'(?!\w)", '"', text)
    end = 0
    while start := _JSON_START.search(text, end):
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            yield value
        except (ValueError, RecursionError):
            with suppress(ValueError):
                yield from_json(text[start.start() :], allow_partial=True)
            return


def _items(value: object, target: str) -> list[str]:
    if isinstance(value, list):
        return [item for part in value for item in _items(part, target)]
    if not isinstance(value, dict):
        return re.split(r"[,\n]", value) if isinstance(value, str) else []
    fields = {
        key: part
        for key, part in value.items()
        if not _ASIDE.search(key) and str(part).casefold() != target.casefold()
    }
    if named := [p for key, p in fields.items() if LABEL.fullmatch(key) or key.isdigit()]:
        return _items(named, target)
    nested = [part for part in fields.values() if isinstance(part, list | dict)]
    texts = [part for part in fields.values() if isinstance(part, str)]
    # With neither, the words are the keys, each with its score.
    return _items((nested or texts)[:1], target) if nested or texts else list(fields)


def table_items(text: str, target: str) -> list[str]:
    """The cells of the column that is headed as the words, or else of the first with words."""
    lines = [line.strip() for line in text.split("\n") if "|" in line]
    rule = next((at for at, line in enumerate(lines) if at and _RULE.fullmatch(line)), None)
    if rule is None:
        return []
    header, _, *rows = ([c.strip(" *") for c in r.strip("|").split("|")] for r in lines[rule - 1 :])
    columns = [
        (not LABEL.fullmatch(name), at, cells)
        for at, name in enumerate(header)
        for cells in [[row[at] for row in rows if at < len(row)]]
        if any(re.search(r"[^\W\d]", c) and c.casefold() != target.casefold() for c in cells)
    ]
    return min(columns)[2] if columns else []
