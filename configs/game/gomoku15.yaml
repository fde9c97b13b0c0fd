# @package _global_
defaults:
  - override /net: lines

game: { width: 15, height: 15, connect: 5, rule: freestyle }
minutes: ${by_net:{lines:60, resnet:120}}
net:
  # On fixed data, a line net of 8 blocks fits only a little better than one of 4, at 1.5 times the
  # cost. In runs of up to two hours on two cores, 6 blocks are no stronger than 4.
  blocks: 4
  channels: ${by_net:{lines:32, resnet:48}}
selfplay:
  games: ${by_net:{lines:48, resnet:24}}
  sims: ${by_net:{lines:64, resnet:32}}
  threat_nodes: ${by_net:{lines:0, resnet:30}}
  opening_stones: 8
  opening_spread: 2
learner:
  rate: ${by_net:{lines:0.01, resnet:0.003}}
  # The rate that suits the first minutes is too high later: over 6 million samples, a constant
  # 0.003 gives a net about 55 Elo stronger than 0.01 does. A larger batch does not make up for it.
  decay_steps: ${by_net:{lines:2000, resnet:null}}
  batch: ${by_net:{lines:256, resnet:64}}
  reuse: ${by_net:{lines:2.5, resnet:2}}
  window: ${by_net:{lines:500000, resnet:150000}}
  value_weight: ${by_net:{lines:2, resnet:1}}
monitor: { opponents: [1000, 10000] }
