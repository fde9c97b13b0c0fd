"""Players, matches, statistics and plots."""
