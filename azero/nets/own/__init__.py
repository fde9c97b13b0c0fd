"""A net from a user's Python file."""
