# @package _global_
game: { width: 8, height: 8, connect: 5, rule: freestyle }
minutes: 5
net: { blocks: 2, channels: 32 }
selfplay: { games: 40, sims: 24, threat_nodes: 0, opening_stones: 14, opening_spread: 3 }
learner: { rate: 0.005, batch: 96, reuse: 1.5, window: 100000 }
monitor: { opponents: [100, 1000] }
