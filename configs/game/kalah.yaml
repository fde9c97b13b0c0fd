# @package _global_
game: { kind: kalah }
minutes: 2
net: { blocks: 3, channels: 32 }
selfplay: { games: 128, sims: 32, threat_nodes: 0, opening_stones: 8, opening_spread: 1 }
learner: { rate: 0.005, batch: 256, reuse: 1.5, window: 300000 }
monitor: { opponents: [100, 1000] }
