"""Explains what blocks an HPC job. The public surface is named in docs/compatibility.md."""
