"""Engines, and what an LLM is asked to do: write, label and describe."""
