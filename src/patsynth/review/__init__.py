"""`patsynth review`: a page on this machine for labelling and correcting patents."""
