"""The messages of PBS in plain words, each with its remedy."""
