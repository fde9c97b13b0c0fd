name: cuda
workers: 2 # while one finishes its longest games, the other fills the GPU
lanes: null # null shares all the allowed cores among the workers
games_factor: null # null gives each worker about 2,048 games at once
batch_factor: 8
threads: 1
