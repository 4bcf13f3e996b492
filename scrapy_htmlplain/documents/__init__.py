"""Turns PDF, Office, EPUB, Markdown and text files into markup for our parser. Needs no Scrapy.

`media_types` tells such a file from others, and needs no extra. `converter` converts it in a worker
process, which alone imports the readers and their libraries. This module imports neither, so that
a run without documents starts no slower.
"""
