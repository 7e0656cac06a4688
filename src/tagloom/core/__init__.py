"""Errors, limits and the plain data types that pass between packages."""

from pathlib import Path

DATA = Path(__file__).parents[1] / "data"  # the tables and models that ship with the package
