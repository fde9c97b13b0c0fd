"""Errors, text, validation, the machine, and users' code. It knows nothing of games."""
