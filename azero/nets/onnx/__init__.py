"""ONNX, which runs every net but the line net on a CPU, without torch."""
