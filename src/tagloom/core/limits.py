"""Limits on input, each well above what real data needs. docs/limits.md lists them."""

LONGEST_ENTRY = 500  # characters in an entry of a user dictionary
LONGEST_LEXICON_MATCH = 16  # longer lexicon words are kept, but give the model no features
MOST_LABELS = 2000
MOST_WEIGHTS = 500_000_000
MOST_PATHS = 10_000  # of one sequence, in n-best decoding
FURTHEST_ROW = 100  # that a template may read, either way
MOST_TEMPLATE_PARTS = 10_000  # macros, and pieces of text between them
MOST_STARS, MOST_OPTIONS = 3, 12  # * and ? in one Wapiti pattern; each multiplies its time
MOST_VOTING_CLASSES = 200  # under "ovo"
MOST_SHARDS = 10_000  # of files on a cluster

# Bounds that keep every sum of products finite.
LARGEST_VALUE = 1e100  # feature values beyond this count as this
LARGEST_WEIGHT = {"float32": 1e30, "float64": 1e150}
MOST_ATTRIBUTES = 2**32 - 1  # stored for one corpus, counting each occurrence
