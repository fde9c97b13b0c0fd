# @package _global_
game: { width: 9, height: 9, connect: 5, rule: freestyle }
minutes: 10
net: { blocks: 3, channels: 32 }
selfplay: { games: 24, sims: 48, opening_stones: 6, opening_spread: 2.5 }
learner: { rate: 0.006, batch: 128, reuse: 3, window: 100000 }
monitor: { opponents: [100, 1000] }
