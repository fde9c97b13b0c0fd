"""A net from a user's file, and any other net that azero knows only as an ONNX graph."""
