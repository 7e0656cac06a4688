"""Maths on arrays for a linear chain of labels. No strings, no files."""
