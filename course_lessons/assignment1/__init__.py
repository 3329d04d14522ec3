"""Assignment A1."""
