# @package _global_
defaults:
  - override /net: lines

game: { kind: othello }
minutes: ${by_net:{lines:30, resnet:20}}
net:
  # After three minutes each, a line net of 8 blocks scores 0.23 against one of 4.
  blocks: ${by_net:{lines:4, resnet:3}}
  channels: 32
  radius: 0
selfplay:
  games: ${by_net:{lines:48, resnet:40}}
  # With the line net, 80 scores 0.55 (0.50 to 0.59) against 32, after three minutes each and
  # with one seed. After 30 minutes, no difference shows.
  sims: ${by_net:{lines:80, resnet:24}}
  threat_nodes: 0
  opening_stones: 12
  opening_spread: 1
learner:
  rate: ${by_net:{lines:0.01, resnet:0.005}}
  decay_steps: ${by_net:{lines:2000, resnet:null}}
  batch: ${by_net:{lines:256, resnet:128}}
  reuse: ${by_net:{lines:2, resnet:1.5}}
  window: ${by_net:{lines:500000, resnet:300000}}
  value_weight: ${by_net:{lines:2, resnet:1}}
monitor: { opponents: [10, 100] }
