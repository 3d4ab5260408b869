"""From sound files to feature frames."""
