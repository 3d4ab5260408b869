"""From audio to results: batches, streams, alignment, spotting and rejection."""
