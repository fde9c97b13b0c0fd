# @package _global_
# The sizes for `game=FILE.py`. They suit a board of about 50 cells.
defaults:
  - override /net: lines # A game that does not suit it gets the ResNet: see docs/line-net.md.

game: { kind: FILE.py }
minutes: 2
net:
  blocks: ${by_net:{lines:4, resnet:2}}
  channels: 32
  radius: 0
selfplay:
  games: 48
  sims: ${by_net:{lines:32, resnet:24}}
  threat_nodes: 0
  opening_stones: 6
  opening_spread: 1
learner:
  rate: ${by_net:{lines:0.01, resnet:0.005}}
  decay_steps: ${by_net:{lines:2000, resnet:null}}
  batch: ${by_net:{lines:256, resnet:96}}
  reuse: 2
  window: ${by_net:{lines:500000, resnet:100000}}
  value_weight: ${by_net:{lines:2, resnet:1}}
monitor: { opponents: [10, 100] }
