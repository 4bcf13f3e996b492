"""The OpenSearch engine, through the official client. It reports failures and never retries."""
