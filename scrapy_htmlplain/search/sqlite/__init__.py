"""The embedded engine: one SQLite file with an FTS5 index."""
