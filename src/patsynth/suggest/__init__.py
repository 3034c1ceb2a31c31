"""What to offer for review next, how accurate the suggestions are, and when reading may stop."""
