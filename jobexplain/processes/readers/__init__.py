"""One reader for each tool that lists processes."""
