"""From a link as it was written to a statement that the engine can check."""
