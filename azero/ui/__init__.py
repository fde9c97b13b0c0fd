"""The terminal board, the web board and the Gomocup engine."""
