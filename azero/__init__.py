"""AlphaZero for tic-tac-toe and gomoku."""

__version__ = "0.1.0"
