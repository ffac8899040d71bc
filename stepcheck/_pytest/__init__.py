"""The pytest plugin: each step of a derivation is a test."""
