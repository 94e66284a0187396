"""The policies that are trained, and what they share."""
