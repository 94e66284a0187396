.PHONY: demo setup test lint

BACKEND ?= mujoco

demo: setup
	@.venv/bin/graphcot demo --backend $(BACKEND)

setup:
	@scripts/setup.sh

# Tests of live nodes need the machine to themselves. Even so, two slow cores can starve a node
# into a watchdog's stop, so one that fails gets a second run.
test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 LP_NUM_THREADS=1 .venv/bin/pytest -p xdist -n 2 --dist loadfile -m "not live"
	.venv/bin/pytest -m live || .venv/bin/pytest -m live --last-failed

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
