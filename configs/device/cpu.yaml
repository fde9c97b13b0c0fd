name: cpu
workers: null # self-play processes; null is one for each allowed core
lanes: 1 # threads in a worker, each with its own games
games_factor: 1 # multiplies selfplay.games, which is also the net's batch in self-play
batch_factor: null # multiplies learner.batch; null is the rounded square root of the threads
threads: null # the learner's; null is half as many as there are workers
