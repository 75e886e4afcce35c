"""One folder for each scheduler, above the parts that they share."""
