"""Releases: built from a finished run, kept by DVC, named by git tags, and pulled anywhere."""
