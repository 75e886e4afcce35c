"""Collects from a live Slurm cluster."""
