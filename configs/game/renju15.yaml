# @package _global_
defaults:
  - gomoku15
  - _self_

game: { rule: renju }
minutes: ${by_net:{lines:10, resnet:120}}
