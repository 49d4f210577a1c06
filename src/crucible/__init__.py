"""crucible."""
