"""The ResNet, its evaluators and the checkpoint file."""
