"""Rules for Slurm jobs that hold nodes."""
