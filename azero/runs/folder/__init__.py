"""The run folder: its lock, its record and its saves."""
