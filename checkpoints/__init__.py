"""The shipped nets, installed as `azero.checkpoints`."""
