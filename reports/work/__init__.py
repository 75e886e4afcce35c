"""The worker's side. A row is the truth about its work, and a message only wakes a worker."""
