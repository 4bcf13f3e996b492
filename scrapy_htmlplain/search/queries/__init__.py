"""From what a person typed to ranked hits. Both engines share all of it."""
