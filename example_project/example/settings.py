BOT_NAME = "example"
SPIDER_MODULES = ["example.spiders"]

# All that a project needs: every item gets plain_text and xexp.
ADDONS = {"scrapy_htmlplain.Addon": 500}

# Obey robots.txt, keep a pace that the site can bear, and limit each download.
HTMLPLAIN_POLITE = True

# Uncomment for a nightly crawl whose files are replaced only after a good night.
# HTMLPLAIN_STATE = "state/%(name)s"
# HTMLPLAIN_CHANGES = "changes.jsonl"

# Uncomment for other outputs; docs/settings.md lists them.
# HTMLPLAIN_FIELDS = ["title", "main_text", "main_markdown", "metadata", "chunks"]

# `scrapy crawl` checks the format of -O before it loads add-ons, so Parquet is named here.
FEED_EXPORTERS = {"parquet": "scrapy_htmlplain.datasets.parquet_feeds.ParquetExporter"}
FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "append"

DOWNLOADER_MIDDLEWARES = {"example.bundled.BundledSiteMiddleware": 950}

# A crawl opens no ports of its own.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
