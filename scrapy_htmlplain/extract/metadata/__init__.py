"""What a page says about itself: its title, author, dates and the like."""
