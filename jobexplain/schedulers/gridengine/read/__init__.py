"""Readers for what Grid Engine prints, as XML and as text."""
