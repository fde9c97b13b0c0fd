"""What the terminal and the browser share for studying a game: reviews, and results as JSON."""
