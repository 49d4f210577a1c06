"""Claims, verdicts, records and the gate. Pure."""
