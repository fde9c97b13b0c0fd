name: cuda
workers: 2 # while one finishes its longest games, the other fills the GPU
lanes: null # null shares the allowed cores among the workers, up to 4 each
games_factor: 32
batch_factor: 8
threads: 1
