"""The most input that one report takes."""

MOST_BYTES = 50 * 1000 * 1000
MOST_LINES = 2_000_000
MOST_FILES = 200
LONGEST_LINE = 1_000_000  # a job's JSON or a whole HTML table may be one line
LARGEST_NODE_SET = 100_000
MOST_NODES = 3_000_000  # in all of them
