"""The posts of a thread or under an article, each with its text, author and date."""
