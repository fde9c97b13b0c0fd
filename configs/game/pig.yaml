# @package _global_
game: { kind: pig }
minutes: 5
net: { blocks: 2, channels: 64, flat: true }
selfplay: { games: 64, sims: 32, threat_nodes: 0, opening_stones: 60, opening_spread: 1 }
learner: { rate: 0.003, decay_steps: 1000, batch: 256, reuse: 1.5, window: 300000 }
monitor: { opponents: [10, 100] }
