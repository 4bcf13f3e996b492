"""What every Scrapy component of ours needs: settings, a response's document, and shared state."""
