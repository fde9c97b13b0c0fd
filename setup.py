"""Finds the packages, so that a new folder needs no entry. Everything else is in pyproject.toml."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["azero", "azero.*"]), "azero.configs", "azero.checkpoints"])
