"""Facts about a page: its metadata, links and chunks."""
