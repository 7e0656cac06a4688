"""Labelling any sequence."""
