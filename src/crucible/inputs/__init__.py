"""The files that users write: theses, measurements and substrates."""
