"""Stated limits. Past one on the whole change, the run is refused before any call."""

MAX_CONFIG_BYTES = 200_000
MAX_CHANGE_BYTES = 50_000_000
MAX_CHANGE_LINES = 500_000
MAX_CHANGE_FILES = 10_000
MAX_CHANGE_TOKENS = 4_000_000
"""Of the files that are to be read, once the skipped ones are left out."""
MAX_FILE_BYTES = 2_000_000
"""A file whose diff is larger is unread, and the rest is still reviewed."""
MAX_RAW_FILE_BYTES = 25_000_000
"""The same, before its pictures, checksums and line ends are put in short."""
MAX_LISTED_FILES = 100_000
"""With those that the base ignores, which count toward no other limit."""
MAX_PUSHED_COMMITS = 2_000

HOW_TO_NARROW = "Split the change, or review it in steps with a nearer --base and --head."
