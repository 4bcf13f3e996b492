"""Tells what a file or a response holds, and undoes its compression. Needs no Scrapy."""
