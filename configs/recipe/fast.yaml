# The best recipe measured. docs/techniques.md explains each switch, with its evidence.
# `average` and `tuned_search` are switches because the textbook recipe turns them off.
search: gumbel # at the root; or puct, or a FILE.py with your own score
c: 1.25 # PUCT's exploration constant
gumbel_scale: 0.3 # how far a Gumbel root lets values outweigh the prior
noise: 0.25 # Dirichlet noise's share of a PUCT root's prior
tactics: true # exact threat checks and proofs in the search
threat_planes: true # the net sees each cell's threats, and not just the stones
value_blend: ${by_net:{lines:0.3, resnet:0.1}} # how much of each search's value goes into the result's target
cache: true # ask the net once for a position and its mirror images
tuned_search: true # a line net's search drops unlikely moves, and shares nodes between move orders
int8: true # self-play's net computes in 8-bit integers on a CPU
optimiser: muon # or adamw
# The net that plays is a moving average of the weights, which keeps this much at each step.
# While the learning rate is high, a long average removes part of its noise.
average: ${by_net:{lines:0.998, resnet:0.95}}
