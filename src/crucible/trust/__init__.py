"""Handing a record over: bundles, signatures and timestamps."""
