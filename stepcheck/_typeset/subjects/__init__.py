"""How each subject is written. A module's `box` is None for a term that is not its own."""
