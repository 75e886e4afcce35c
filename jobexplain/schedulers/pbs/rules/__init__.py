"""Why a PBS job waits, how it runs and how it ended."""
