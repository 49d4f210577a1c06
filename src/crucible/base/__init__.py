"""What every layer needs: errors, exact numbers, hashing, decoding."""
