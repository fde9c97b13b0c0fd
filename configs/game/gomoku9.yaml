# @package _global_
defaults:
  - override /net: lines

game: { width: 9, height: 9, connect: 5, rule: freestyle }
minutes: 5
net:
  blocks: ${by_net:{lines:2, resnet:3}}
  channels: 32
selfplay:
  games: ${by_net:{lines:32, resnet:24}}
  sims: ${by_net:{lines:96, resnet:32}}
  threat_nodes: 0
  opening_stones: 12
  opening_spread: 3
learner:
  rate: ${by_net:{lines:0.007, resnet:0.004}}
  batch: ${by_net:{lines:128, resnet:64}}
  reuse: ${by_net:{lines:2.5, resnet:1.5}}
  window: 100000
monitor: { opponents: [100, 1000] }
