# The root of `azero train`'s settings. Types and ranges are in azero/runs/config.py.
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
data: null # a run, or game records, to train on in place of self-play
seed: 0
iterations: null # the budget in cycles, in place of the game's minutes

net:
  # A line net computes only the empty cells this near a stone. With 0, it computes every cell.
  radius: ${by_net:{lines:2, resnet:0}}
  flat: false # gives a ResNet plain layers in place of 3x3 ones, for a game without a board

selfplay:
  further_targets: false # keeps the reply, the final board, the moves left and the score, for a loss of your own
  # How freely a PUCT root's move is sampled from its visits. A Gumbel root needs neither.
  temperature: 0.75 # at a game's start
  final_temperature: 0.15 # It decays towards this. On 15x15, it is halfway there after 15 moves.

learner:
  decay_steps: null # If set, the rate is divided by sqrt(1 + steps / decay_steps).
  weight_decay: 0.02
  policy_weight: 1.0 # Training lowers the weighted sum of the two losses.
  value_weight: 1.0

monitor:
  share: 0.1 # This share of the run's time may go to measuring the net; 0 turns that off.

ray:
  address: null # HOST:PORT of a running Ray cluster, or auto; null plays on this machine
  gpus: false # one worker for each of the cluster's GPUs, in place of one for each core

hydra:
  output_subdir: null
