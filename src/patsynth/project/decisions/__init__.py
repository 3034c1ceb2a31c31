"""People's decisions: one append-only log, which neither git nor DVC restores."""
