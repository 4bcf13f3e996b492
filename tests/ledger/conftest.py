from search.conftest import location, opensearch

__all__ = ["location", "opensearch"]
