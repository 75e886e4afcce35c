"""Nightly summaries: when they are made, their pages, and their mail."""
