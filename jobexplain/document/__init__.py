"""Puts a snapshot and its findings together as the report document."""
