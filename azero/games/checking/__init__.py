"""`azero check`: plays a game in many ways, to find the mistakes in its definition."""
