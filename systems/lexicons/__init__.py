"""Lexical resources, each parsed once into a table that opens at once."""
