# @package _global_
net: { blocks: 2, channels: 32 }
selfplay: { games: 32, sims: 96 }
learner: { rate: 0.007, batch: 128, reuse: 2.5 }
