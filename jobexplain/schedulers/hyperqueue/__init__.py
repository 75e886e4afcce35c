"""HyperQueue."""
