# @package _global_
game: { width: 6, height: 6, connect: 4, rule: freestyle }
minutes: 2
net: { blocks: 2, channels: 32 }
selfplay: { games: 64, sims: 32, threat_nodes: 0, opening_stones: 6, opening_spread: 3 }
learner: { rate: 0.004, batch: 64, reuse: 2, window: 50000 }
monitor: { opponents: [100, 1000] }
