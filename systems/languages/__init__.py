"""What is particular to a language. Each has one record, which `language(code)` gives."""

from lexboard.systems.languages.catalogue import language, register_language
from lexboard.systems.languages.record import Language

__all__ = ["Language", "language", "register_language"]
