"""Values that every stage exchanges, and the errors they raise."""
