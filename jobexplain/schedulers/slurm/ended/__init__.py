"""Rules for Slurm jobs that have ended, were requeued, or were never accepted."""
