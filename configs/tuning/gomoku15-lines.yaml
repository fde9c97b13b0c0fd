# @package _global_
minutes: 60
net: { blocks: 2, channels: 32 }
selfplay: { games: 32, sims: 96, threat_nodes: 0 }
learner: { rate: 0.007, batch: 128, reuse: 2.5, window: 500000 }
