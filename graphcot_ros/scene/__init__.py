"""The scene graph: objects, the relations between them, and their names."""
