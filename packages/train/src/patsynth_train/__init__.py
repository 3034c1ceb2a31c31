"""Classifiers, losses, thresholds and saved models."""
