"""Hiding the settings that release 0.2.0 stored in the open, as its runs are read."""

import re
import shlex
from dataclasses import replace

from lexboard.benchmark.results.record import Record
from lexboard.systems.publishing import HIDDEN, is_hidden, shown

#: That release kept a setting's text but not its type. Of a `Path` it kept the file's name.
_FILE = r"[\w-]{1,60}\.(jsonl?|[tc]sv|txt|dat|gz|bin|pt|pkl|npy|safetensors|ya?ml|toml|md)"
_NUMBER = r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?|True|False|None"
_HIDDEN_THEN = "(hidden)"


def without_private_text(record: Record) -> Record:
    """The record with today's rule applied wherever it quotes a setting."""
    private = {
        name: shown(name, text)
        for name, text in record.settings.items()
        if name not in record.revisions and not _may_be_shown(record, name, text)
    }
    signature = record.signature
    for name, hidden in private.items():
        signature = signature.replace(f"|{name}:{record.settings[name]}|", f"|{name}:{hidden}|")
    command = [_in_command(record, word) for word in shlex.split(record.command)]
    changes = tuple((name, private.get(name, text)) for name, text in record.variant.changes)
    return replace(
        record.varied(changes=changes),
        settings=record.settings | private,
        signature=signature,
        command=shlex.join(command),
    )


def _in_command(record: Record, word: str) -> str:
    """It has each value as it was typed, such as a model's folder."""
    name, is_assignment, text = word.partition("=")
    is_private = is_assignment and not _may_be_shown(record, name, text)
    return f"{name}={HIDDEN.upper()}" if is_private else word


def _may_be_shown(record: Record, name: str, text: str) -> bool:
    if text in (_HIDDEN_THEN, ""):
        return True
    if is_hidden(shown(name, 0)):  # The name alone says that it is a secret.
        return False
    if name in record.revisions:
        return not is_hidden(shown("model", text))
    in_label = dict(record.variant.changes).get(name, "")
    is_file = re.fullmatch(_FILE, text) or re.fullmatch(re.escape(text) + "@[0-9a-f]{6}", in_label)
    is_number = all(re.fullmatch(_NUMBER, part) and len(part) < 20 for part in text.split(","))
    return bool(is_file) or is_number or not is_hidden(shown(name, text.split(",")))
