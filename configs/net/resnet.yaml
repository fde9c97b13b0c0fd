# Convolutions on planes. Its leaves are batched, on a CPU or a GPU.
kind: resnet
