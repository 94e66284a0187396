"""From words to typed queries. Nothing here decides what is in the scene."""
