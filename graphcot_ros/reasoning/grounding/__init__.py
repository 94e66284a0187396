"""From references to nodes, by the graph alone."""
