# @package _global_
defaults:
  - gomoku15
  - _self_

game: { width: 20, height: 20 }
