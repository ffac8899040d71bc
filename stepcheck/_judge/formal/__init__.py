"""Equations between formal integrals or extrema, which are compared and never evaluated."""
