"""How text becomes the words of an index, for pages and queries alike."""
