"""Exact threat searches for gomoku. Read `survey.py` first."""
