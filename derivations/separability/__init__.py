"""Gherardi, "Solvable Model for the Linear Separability of Structured Data": a module a section."""
