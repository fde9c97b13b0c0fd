# The root of `azero train`'s settings. Types and ranges are in azero/training/config.py.
defaults:
  - azero_schema
  - _self_
  - recipe: fast # the algorithm's switches
  - net: resnet # the kind of net, unless the game prefers another
  - game: tictactoe # the board and the sizes; after the recipe, so that it can tune a switch
  - device: auto # the batching
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

run: null # the run's folder; a new one under runs/ if null
init: null # a checkpoint to start from
seed: 0
iterations: null # the budget in cycles, in place of the game's minutes

selfplay: # how freely a PUCT root's move is sampled from its visits; a Gumbel root needs neither
  temperature: 0.75 # at a game's start
  final_temperature: 0.15 # the gap between the two halves with each board's width of moves

learner:
  weight_decay: 0.02
  policy_weight: 1.0 # of each loss, in the sum that training lowers
  value_weight: 1.0

monitor:
  share: 0.1 # of the run's time may go to measuring the net; 0 turns that off

ray:
  address: null # HOST:PORT of a running Ray cluster, or auto; null plays on this machine
  gpus: false # one worker for each of the cluster's GPUs, in place of one for each core

hydra:
  output_subdir: null
