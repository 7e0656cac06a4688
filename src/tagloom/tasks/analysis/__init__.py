"""Words, parts of speech and entities in one call."""
