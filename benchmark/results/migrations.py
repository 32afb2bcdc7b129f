"""Bringing what earlier releases stored up to today's format, in memory."""

from typing import Any

from lexboard.benchmark.datasets import DATASETS
from lexboard.systems.locating import find_target

Json = dict[str, Any]


def record_from_format_1(fields: Json) -> Json:
    """The variant was a list of the words in a row's name."""
    parts = fields["variant"]
    variant = {
        "fast": "fast" in parts,
        "stand_in": "stand-in" in parts,
        "minicons": "minicons" in parts,
        "precision": next((part for part in parts if part in ("float32", "bfloat16", "int8")), ""),
        "changes": [part.split("=", 1) for part in parts if "=" in part],
    }
    return fields | {"variant": variant}


def gold_from_format_1(fields: Json) -> Json:
    """Targets were located anew for each run, and a set did not say its title."""
    lang, name = fields["lang"], fields["dataset"]
    examples = [
        row | {"lang": lang, "span": find_target(row["sentence"], row["target"], lang)}
        for row in fields["examples"]
    ]
    title = name if fields["is_own"] else DATASETS[name].title
    return fields | {"examples": examples, "title": title}
