# The textbook recipe. fast.yaml explains the keys.
search: puct
c: 1.25
gumbel_scale: 0.3
noise: 0.25
tactics: false
threat_planes: false
value_blend: 0.0
cache: true
tuned_search: false
int8: false
optimiser: adamw
average: 0.0
