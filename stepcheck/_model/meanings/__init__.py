"""What each notation means, in the few constructs that both witnesses know."""
