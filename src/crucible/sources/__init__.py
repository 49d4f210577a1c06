"""Collecting evidence: files, commands, Python callables and judges."""
