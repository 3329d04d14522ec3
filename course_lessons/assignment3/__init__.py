"""Assignment A3."""
