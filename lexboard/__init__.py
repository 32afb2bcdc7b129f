"""A benchmark harness and leaderboard for lexical simplification.

The everyday calls are here. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexboard.benchmark import load_gold as load_gold
    from lexboard.leaderboard import compare as compare
    from lexboard.leaderboard import experiment as experiment
    from lexboard.systems import fuse as fuse

_HOMES = {
    "compare": "leaderboard",
    "experiment": "leaderboard",
    "fuse": "systems",
    "load_gold": "benchmark",
}
_PACKAGES = ("benchmark", "leaderboard", "systems")

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name in _PACKAGES:
        return import_module(f"lexboard.{name}")
    if name in _HOMES:
        return getattr(import_module(f"lexboard.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'lexboard' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*_HOMES, *_PACKAGES]
