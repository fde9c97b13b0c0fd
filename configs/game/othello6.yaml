# @package _global_
game: { kind: othello6 }
minutes: 5
net: { blocks: 2, channels: 32, radius: 0 }
selfplay: { games: 64, sims: 32, threat_nodes: 0, opening_stones: 8, opening_spread: 1 }
learner: { rate: 0.005, batch: 128, reuse: 1.5, window: 300000 }
monitor: { opponents: [10, 100] }
