"""Reads labelled data from files. What is ambiguous is refused, and what is left out is noted."""
