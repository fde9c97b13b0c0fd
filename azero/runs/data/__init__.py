"""Training on fixed data in place of self-play, for `data=PATH`."""
