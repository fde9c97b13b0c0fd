# @package _global_
minutes: 60
net:
  blocks: ${by_minutes:{0:4,30:6}} # 4, or 6 for a budget of 30 minutes or more
  channels: 32
selfplay: { games: 48, sims: 64, threat_nodes: 0 }
learner:
  rate: 0.01
  batch: 256
  reuse: 2.5
  window: ${by_minutes:{0:500000,30:1000000}}
  value_weight: 2
