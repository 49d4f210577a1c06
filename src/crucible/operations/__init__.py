"""One function per command: the Python interface."""
