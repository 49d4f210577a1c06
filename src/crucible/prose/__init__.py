"""What sentences promise. Pure."""
