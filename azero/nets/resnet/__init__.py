"""The ResNet: its torch module, its ONNX graph, and that graph in 8-bit integers."""
