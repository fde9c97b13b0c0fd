"""The grammar of a player, and every kind of player."""
