"""A game that is one Python file: a user's, Connect Four or Othello."""
