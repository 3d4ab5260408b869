"""A finite-state speech recognizer that you train on your own recordings."""
