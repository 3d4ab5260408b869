"""Duration, pronunciation and grammar transducers."""
