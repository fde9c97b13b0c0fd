"""Everything around the method: settings and Hydra, sizing, saves, monitoring and clusters."""
