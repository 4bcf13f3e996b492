"""The site spider: scope, politeness, sitemaps and the journal."""
