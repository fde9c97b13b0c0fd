"""Gomoku, and tic-tac-toe as its smallest case: rules, compiled boards, planes and tactics."""
