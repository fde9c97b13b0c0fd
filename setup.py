"""Finds the packages, so that a new folder needs no entry. Everything else is in pyproject.toml."""

from setuptools import find_namespace_packages, find_packages, setup

code = find_packages(include=["azero", "azero.*"])
groups = [f"azero.configs.{name}" for name in find_namespace_packages("configs", exclude=["__*"])]
setup(packages=[*code, *groups, "azero.configs", "azero.checkpoints", "azero.web.static"])
