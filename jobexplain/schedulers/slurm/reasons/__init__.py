"""What each of the reasons that Slurm gives for a job means."""
