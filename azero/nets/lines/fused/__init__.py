"""The line net's forward and backward passes for training on a CPU, one position at a time.

Torch takes a whole batch through each layer in turn, and so spends its time on memory. One
position's activations fit in the cache, and only its active cells are computed. `trunk.py` and
`head.py` are compiled, and follow `model.py` step by step. `passes.py` joins them to torch.
"""
