"""Results as text for people and other programs."""
