"""Metrics, statistics, fidelity and leakage."""
