"""Does one job for each of many seeds: here, or spread over a Ray cluster."""

import os
from collections.abc import Callable, Iterator, Sequence

from graphcot_ros.core.errors import BadInputError, GraphCotError


def each_seed[T](job: Callable[[int], T], seeds: Sequence[int], cluster: str = "") -> Iterator[T]:
    """The results, in the seeds' order. The cluster's nodes need this package installed."""
    if not cluster:
        yield from map(job, seeds)
        return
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
