"""The model, its file and migrations, and the packaged weights."""
