"""Turns what `hq` prints, and the commands that were typed, into facts."""
