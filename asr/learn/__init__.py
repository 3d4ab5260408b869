"""Estimators that know nothing of speech."""
