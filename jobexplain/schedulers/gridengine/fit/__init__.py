"""A waiting job against every queue instance: where it fits now, later or never."""
