"""Rules, notation, symmetries, exact tactics and the exact solver."""
