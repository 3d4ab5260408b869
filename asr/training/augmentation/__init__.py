"""Other voices, rooms and words, made from the recordings at hand."""
