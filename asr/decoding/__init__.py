"""From inputs to results with a trained model: batches, streams and forced alignment."""
