"""The best path through a graph, given per-frame costs."""
