"""Readers of what the controller prints."""
