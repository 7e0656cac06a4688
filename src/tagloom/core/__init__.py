"""Errors, limits and the plain data types that pass between packages."""
