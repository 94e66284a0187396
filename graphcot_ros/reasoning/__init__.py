"""From words to checked sub-goals, confined to the scene graph."""
