"""Recomputes a recording with today's perception and planner. It imports nothing that moves."""
