"""azero as an engine, under a Gomocup manager or Yixin-Board."""
