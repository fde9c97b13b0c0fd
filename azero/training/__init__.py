"""The method: self-play, targets, replay and the learner. Read `loop.py` first."""
