"""From a horizon to 1 kHz commands that keep the arm's limits."""
