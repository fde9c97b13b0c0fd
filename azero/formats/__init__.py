"""Game records, opening lists and Gomocup messages."""
