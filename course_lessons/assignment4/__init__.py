"""Assignment A4."""
