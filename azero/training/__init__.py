"""Self-play, the learner and the run folder. Read `loop.py` first."""
