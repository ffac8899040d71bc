"""Judging: weigh the two witnesses against each other, and walk the dependency graph."""
