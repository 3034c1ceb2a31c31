"""What people decided: the log, what it says now, and the sheets that go into it and out of it."""
