"""Reads a PDF. liteparse finds its text, tables and reading order; we find its structure."""
