# @package _global_
game: { kind: othello }
minutes: 20
net: { blocks: 3, channels: 32, radius: 0 }
selfplay: { games: 40, sims: 24, threat_nodes: 0, opening_stones: 12, opening_spread: 1 }
learner: { rate: 0.005, batch: 128, reuse: 1.5, window: 300000 }
monitor: { opponents: [10, 100] }
