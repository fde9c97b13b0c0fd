# @package _global_
defaults:
  - gomoku15-lines
  - _self_

minutes: 10
