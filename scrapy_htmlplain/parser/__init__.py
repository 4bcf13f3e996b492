"""From markup to a flat tree. Nothing here knows about outputs or Scrapy."""
