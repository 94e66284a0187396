"""Does one job for each of many seeds: here, on several processes, or on a Ray cluster."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.pipeline.node_graph import ONE_THREAD

MOST_WORKERS = 256


def each_seed[T](
    job: Callable[[int], T], seeds: Sequence[int], workers: int = 1, cluster: str = ""
) -> Iterator[T]:
    """The results, in the seeds' order."""
    if not 1 <= workers <= MOST_WORKERS:
        raise BadInputError(f"--workers cannot be {workers}: use 1 to {MOST_WORKERS}.")
    if cluster:
        return _on_cluster(job, seeds, cluster)
    return map(job, seeds) if workers == 1 else _on_processes(job, seeds, workers)


def _on_processes[T](job: Callable[[int], T], seeds: Sequence[int], workers: int) -> Iterator[T]:
    os.environ.update(ONE_THREAD)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        yield from pool.map(job, seeds)
    except BrokenExecutor:
        raise GraphCotError("A worker has died, perhaps for want of memory: use fewer.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _on_cluster[T](job: Callable[[int], T], seeds: Sequence[int], cluster: str) -> Iterator[T]:
    """Its nodes need this package installed, and the same files at the same paths."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise BadInputError('--cluster needs Ray: run `pip install ".[cluster]"`.') from None
    try:
        ray.init(cluster, log_to_driver=False, logging_level="error")
    except (ConnectionError, ValueError) as error:
        raise BadInputError(f"There is no Ray cluster at '{cluster}' ({error}).") from None
    try:
        remote = ray.remote(num_cpus=1)(_call)
        pending = [remote.remote(job, seed) for seed in seeds][::-1]
        while pending:
            yield ray.get(pending.pop())
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        if isinstance(cause, GraphCotError):
            raise cause from None
        raise GraphCotError(f"A worker failed: {str(error).strip().splitlines()[-1]}") from None
    finally:
        ray.shutdown()


def _call[T](job: Callable[[int], T], seed: int) -> T:
    return job(seed)
