# @package _global_
game: { width: 15, height: 15, connect: 5, rule: freestyle }
minutes: 120
net: { blocks: 4, channels: 32 }
selfplay: { games: 16, sims: 48, opening_stones: 8, opening_spread: 2 }
learner: { rate: 0.006, batch: 64, reuse: 3, window: 300000 }
monitor: { opponents: [1000, 10000] }
