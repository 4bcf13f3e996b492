"""A search page and a JSON endpoint for one index, on Twisted's web server. It never writes."""
