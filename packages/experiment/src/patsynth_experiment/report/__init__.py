"""The verdict, for people."""
