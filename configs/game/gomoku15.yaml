# @package _global_
defaults:
  - override /net: lines

game: { width: 15, height: 15, connect: 5, rule: freestyle }
minutes: 120
net: { blocks: 4, channels: 48 }
selfplay: { games: 24, sims: 32, threat_nodes: 30, opening_stones: 8, opening_spread: 2 }
learner: { rate: 0.003, batch: 64, reuse: 2, window: 150000 }
monitor: { opponents: [1000, 10000] }
