.PHONY: demo setup test lint

BACKEND ?= mujoco

demo: setup
	@.venv/bin/graphcot demo --backend $(BACKEND)

setup:
	@scripts/setup.sh

test: setup
	.venv/bin/pytest

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
