"""Boards, tables and games as text."""
