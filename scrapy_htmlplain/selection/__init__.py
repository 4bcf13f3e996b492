"""Which parts of a page to keep: its main content, or what CSS selectors name."""
