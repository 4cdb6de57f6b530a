"""A target for a queue's waits."""

# A target is for the 90th percentile, so this share of tickets may wait longer.
LATE_SHARE = 0.1
LONGEST_TARGET = 3_600
