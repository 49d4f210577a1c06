"""Evidence to measurements."""
