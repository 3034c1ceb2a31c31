"""`patsynth landscape`: a sorted file as one page to hand over."""
