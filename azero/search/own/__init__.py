"""A user's own search rules, from a file with `score` or `rollout_move`. See docs/own-search.md."""
