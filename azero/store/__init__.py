"""azero's tensor files, and the layout and readers of a run folder."""
