"""The Django app: stores reports, has workers make them, and decides who sees them."""
