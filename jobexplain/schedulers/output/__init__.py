"""What a job wrote to its own output files, under any scheduler."""
