"""An extension, not in the paper: the separability of multiplets without the mean field."""
