"""Trainers: from integer rows and gold labels to weights."""
