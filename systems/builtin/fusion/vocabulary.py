"""Moved to the shared parts."""

from lexboard.systems.parts.vocabulary import Vocabulary

__all__ = ["Vocabulary"]
