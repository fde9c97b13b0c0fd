# @package _global_
defaults:
  - override /net: lines

game: { width: 9, height: 9, connect: 5, rule: freestyle }
minutes: 5
net: { blocks: 3, channels: 32 }
selfplay: { games: 24, sims: 32, threat_nodes: 0, opening_stones: 12, opening_spread: 3 }
learner: { rate: 0.004, batch: 64, reuse: 1.5, window: 100000 }
monitor: { opponents: [100, 1000] }
