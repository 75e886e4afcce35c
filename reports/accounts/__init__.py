"""Who someone is: sign-in, tokens and staff."""
