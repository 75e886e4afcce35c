"""Process listings: readers, the node probe, the forest, balance and rules."""
