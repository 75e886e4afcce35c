"""The fit test for Slurm: what a job asks for, against the nodes and the rules of a partition."""
