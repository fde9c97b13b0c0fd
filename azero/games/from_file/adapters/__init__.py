"""Games that were written for other programs, given the names of a game's file."""
