"""From what users bring to integer rows."""
