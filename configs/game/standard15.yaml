# @package _global_
defaults:
  - gomoku15
  - _self_

game: { rule: standard }
