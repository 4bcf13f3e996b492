"""The ledger: what each page was, what a run found there, and what its destinations are owed.

A run records `Sighting`s. At its end each known page gets an outcome (`assessment`), each site is
published or held (`judge`), and the datasets, the index and the pipelines are brought up to the
published state. Delivery can be repeated, so a run may be killed at any moment. Nothing here
imports Scrapy.
"""
