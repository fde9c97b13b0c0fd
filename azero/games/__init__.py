"""The game and tactics interfaces, and the games behind them. Read `game.py` first."""
