"""The tests behind `jobexplain check`."""
