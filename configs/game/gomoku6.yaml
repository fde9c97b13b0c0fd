# @package _global_
game: { width: 6, height: 6, connect: 4, rule: freestyle }
minutes: 2
net: { blocks: 2, channels: 32 }
selfplay: { games: 32, sims: 48, opening_stones: 4, opening_spread: 3 }
learner: { rate: 0.006, batch: 128, reuse: 3, window: 50000 }
monitor: { opponents: [100, 1000] }
