"""Bringing what earlier releases stored up to today's format, in memory."""

from typing import Any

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
    """Nothing has changed."""
    return fields
