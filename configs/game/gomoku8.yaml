# @package _global_
defaults:
  - override /net: lines

game: { width: 8, height: 8, connect: 5, rule: freestyle }
minutes: 5
net: { blocks: 2, channels: 32 }
selfplay:
  games: ${by_net:{lines:32, resnet:40}}
  sims: ${by_net:{lines:96, resnet:24}}
  threat_nodes: 0
  opening_stones: 14
  opening_spread: 3
learner:
  rate: ${by_net:{lines:0.007, resnet:0.005}}
  batch: ${by_net:{lines:128, resnet:96}}
  reuse: ${by_net:{lines:2.5, resnet:1.5}}
  window: 100000
monitor: { opponents: [100, 1000] }
