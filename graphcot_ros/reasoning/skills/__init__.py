"""What the arm can do. Each skill has preconditions, steps and a test of success."""
