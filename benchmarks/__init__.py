"""Measures the product beside its baselines. `./run bench` runs these; docs/performance.md has the method."""
