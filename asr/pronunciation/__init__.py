"""From written words to phones: dictionaries, numerals and guesses."""
