"""The grid of a data table, shared by Markdown and by `Document.tables`."""
