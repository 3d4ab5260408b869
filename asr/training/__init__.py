"""From recordings or frame tables to a model."""
