# @package _global_
# The sizes for `game=FILE.py`. They suit a board of about 50 cells.
game: { kind: FILE.py }
minutes: 2
net: { blocks: 2, channels: 32, radius: 0 }
selfplay: { games: 48, sims: 24, threat_nodes: 0, opening_stones: 6, opening_spread: 1 }
learner: { rate: 0.005, batch: 96, reuse: 2, window: 100000 }
monitor: { opponents: [10, 100] }
