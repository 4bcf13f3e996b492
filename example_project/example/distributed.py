"""Settings for many workers that share one crawl through Redis. Run this on each:

SCRAPY_PROJECT=distributed scrapy crawl site -a url=URL -s REDIS_URL=redis://HOST:6379
"""

from example.settings import *  # noqa: F403

REDIS_URL = "redis://localhost:6379"
SCHEDULER = "scrapy_redis.scheduler.Scheduler"
DUPEFILTER_CLASS = "scrapy_redis.dupefilter.RFPDupeFilter"

# A worker that stops leaves the queue, and the record of what was seen, to the others.
# To crawl again, delete the keys site:requests and site:dupefilter.
SCHEDULER_PERSIST = True

# An empty queue may only mean that another worker is about to add links.
EXTENSIONS = {"example.idle.WaitForWork": 500}
MAX_IDLE_TIME_BEFORE_CLOSE = 15
