"""Equations between integrals that need not converge, which are compared under the integral sign."""
