"""Corpus readers and the model file."""
