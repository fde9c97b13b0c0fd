"""Gomoku, and tic-tac-toe as its smallest case. Read `rules.py` first, and then `board.py`."""
