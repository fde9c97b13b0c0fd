"""Rollout MCTS and the neural search. Read `plain.py` first."""
