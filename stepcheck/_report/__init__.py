"""Renders frozen results, and computes nothing."""
