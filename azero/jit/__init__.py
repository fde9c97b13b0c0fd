"""Compilation with Numba: the decorator, vector arithmetic, and operations that threads share."""
