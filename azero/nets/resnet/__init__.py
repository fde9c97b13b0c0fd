"""The ResNet: its torch module, and its graph in 8-bit integers."""
