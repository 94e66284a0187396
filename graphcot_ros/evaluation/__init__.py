"""Suites of tasks, scored against simulator truth."""
