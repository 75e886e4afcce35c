"""Runs commands on a cluster, here or over SSH, always with a deadline and a byte cap."""
