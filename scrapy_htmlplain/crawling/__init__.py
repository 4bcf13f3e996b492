"""The Scrapy side: the add-on, its components and the site spider."""
