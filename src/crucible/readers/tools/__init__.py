"""What benchmark and evaluation tools write, one module a tool.

The readers share `formats` (opening a file, and saying so when it is another tool's), `catalog`
(finding a benchmark by name), `samples` (timings and summaries) and `scores` (evaluation tables).
"""
