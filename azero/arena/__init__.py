"""Matches, statistics and plots."""
