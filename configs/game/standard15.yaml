# @package _global_
defaults:
  - gomoku15
  - _self_

game: { rule: standard }
minutes: ${by_net:{lines:10, resnet:120}}
