# @package _global_
game: { kind: connect4 }
minutes: 5
net: { blocks: 2, channels: 32, radius: 0 }
selfplay: { games: 96, sims: 32, threat_nodes: 0, opening_stones: 14, opening_spread: 1 }
learner: { rate: 0.005, batch: 128, reuse: 1.5, window: 300000 }
monitor: { opponents: [100, 1000] }
