"""Splits a page into pieces for search and retrieval."""
