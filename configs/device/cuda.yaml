# A line net plays on the cores, and takes workers, lanes and games_factor from cpu.yaml.
name: cuda
workers: 2 # while one runs its trees, the other fills the GPU
lanes: null # null shares all the allowed cores among the workers
games_factor: null # null gives each worker room for about 2,048 games at once
batch_factor: 8 # at most: the batch follows the rate at which games arrive
threads: 1
