"""Limits on input, each well above what real data needs. docs/limits.md lists them."""

LONGEST_ENTRY = 500  # characters in an entry of a user dictionary
LONGEST_LEXICON_MATCH = 16  # longer lexicon words are kept, but give the model no features
LARGEST_WEIGHT = 1e30  # in a model file, so that sums of weights stay finite
MOST_ATTRIBUTES = 2**32 - 1  # stored for one corpus, counting each occurrence
