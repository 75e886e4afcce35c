"""Why a Grid Engine job waits, how it runs, and why it ended."""
