"""Assignment A2."""
