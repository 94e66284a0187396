"""Bags: writing them, keeping failures, replaying and reporting."""
