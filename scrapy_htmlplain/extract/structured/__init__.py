"""What a page declares for machines in JSON-LD, Microdata and Open Graph."""
