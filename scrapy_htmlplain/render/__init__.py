"""From a tree to text, Markdown, an xexp, markup or a parsel Selector."""
