# @package _global_
game: { width: 3, height: 3, connect: 3, rule: freestyle }
minutes: 1
net: { blocks: 2, channels: 32 }
selfplay: { games: 256, sims: 32, threat_nodes: 0, opening_stones: 8, opening_spread: 10 }
learner: { rate: 0.004, batch: 256, reuse: 3, window: 50000 }
monitor: { opponents: [10, 100] }
