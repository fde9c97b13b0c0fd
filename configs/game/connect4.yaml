# @package _global_
defaults:
  - override /net: lines

# In a two-minute run, a line net is no stronger with 8 blocks, or with 96 simulations.
game: { kind: connect4 }
minutes: 5
net:
  blocks: ${by_net:{lines:4, resnet:2}}
  channels: 32
  radius: 0
selfplay: { games: 96, sims: 32, threat_nodes: 0, opening_stones: 14, opening_spread: 1 }
learner:
  rate: ${by_net:{lines:0.01, resnet:0.005}}
  decay_steps: ${by_net:{lines:2000, resnet:null}}
  batch: ${by_net:{lines:256, resnet:128}}
  reuse: ${by_net:{lines:2, resnet:1.5}}
  window: ${by_net:{lines:500000, resnet:300000}}
  value_weight: ${by_net:{lines:2, resnet:1}}
monitor: { opponents: [100, 1000] }
