"""Suggesting, model versions and retraining: the one bridge to mining and classifiers."""
