"""The public Python API. docs/api.md describes it; everything else in the package is internal."""
