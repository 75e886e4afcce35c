"""A whole cluster in a few queries: what is wrong on it, grouped by user and root cause."""
