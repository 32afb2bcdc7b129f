"""Errors whose message is written for the user and shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class LexboardError(Exception):
    """Something failed."""


class InputError(LexboardError):
    """An option, a name or a file is wrong."""


class UnavailableError(LexboardError):
    """A dataset or lexicon is not on this machine and cannot be downloaded."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, suggesting the nearest."""
    names = list(dict.fromkeys(known))
    folded = {known_name.casefold(): known_name for known_name in names}
    nearest = get_close_matches(name.casefold(), folded, n=1)
    suggestion = f" Did you mean '{folded[nearest[0]]}'?" if nearest else ""
    return InputError(f"Unknown {kind} '{name}'.{suggestion} Known: {', '.join(names) or 'none'}.")
