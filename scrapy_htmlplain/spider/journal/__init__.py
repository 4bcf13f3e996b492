"""A crawl's record of itself, in one SQLite file: the URLs of this pass, and each page's rows.

A page counts as done only in the commit that also holds its rows and its links, and only once the
index has it. Datasets are made from the rows at the end. So after any stop, the crawl fetches the
rest and every page is written once.
"""

from scrapy_htmlplain.spider.journal.database import Journal, JournalError

__all__ = ["Journal", "JournalError"]
