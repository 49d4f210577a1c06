"""Sealed records on disk."""
