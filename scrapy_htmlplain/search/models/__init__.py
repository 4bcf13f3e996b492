"""Sentence-embedding models: getting their files, and reading how they are to be used."""
