"""The views of a finished report. They render its document, and never reach a cluster."""
