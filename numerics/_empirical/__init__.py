"""The machinery behind `numerics.empirical`. Its modules import NumPy, so they are loaded late."""
