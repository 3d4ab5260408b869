"""From transcripts to a label for every frame: units, the flat start and realignment."""
