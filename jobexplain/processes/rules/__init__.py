"""Rules that judge processes, under any scheduler or none."""
