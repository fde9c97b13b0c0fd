"""Hydra's config groups, installed as `azero.configs`."""
