"""One module for each `jobexplain` command, imported only when that command runs."""
