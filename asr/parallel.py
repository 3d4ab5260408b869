"""Maps over shards of utterances: in this process, on local workers or on a Dask cluster."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from asr.errors import AsrError

Shard = TypeVar("Shard")
Result = TypeVar("Result")

_job: tuple[Callable[[Any], Any], Sequence[Any]]  # what a local worker was started for


@dataclass(frozen=True)
class Workers:
    """`jobs=None` means every core. The words do not depend on who computes them."""

    jobs: int | None = 1
    scheduler: str | None = None

    @property
    def cores(self) -> int:
        if self.jobs:
            return self.jobs
        return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

    def map(self, function: Callable[[Shard], Result], shards: Sequence[Shard]) -> Iterator[Result]:
        """In order, and only a little ahead of the reader, so that memory stays bounded."""
        if self.scheduler:
            return _on_cluster(function, shards, self.scheduler)
        # Without fork, workers take a second to start, so there they must be asked for.
        count = min(self.cores if self.jobs or sys.platform == "linux" else 1, len(shards))
        return _on_processes(function, shards, count) if count > 1 else map(function, shards)


def shards_of(items: Sequence[Shard], fewest: int = 40, most: int = 400) -> list[Sequence[Shard]]:
    """Enough shards to keep workers evenly busy, each large enough to be worth sending."""
    size = min(max(len(items) // 16 + 1, fewest), most)
    return [items[at : at + size] for at in range(0, len(items), size)]


def _in_order(submit: Callable[[int], Any], count: int, ahead: int) -> Iterator[Any]:
    waiting: deque[Any] = deque()
    for number in range(count):
        waiting.append(submit(number))
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _on_processes(
    function: Callable[[Shard], Result], shards: Sequence[Shard], count: int
) -> Iterator[Result]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(count, context, _start_worker, (function, shards))
    try:
        yield from _in_order(lambda number: pool.submit(_run, number), len(shards), 3 * count)
    except BrokenProcessPool:
        raise AsrError("a worker was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any], shards: Sequence[Any]) -> None:
    import signal
    import threading
    from multiprocessing import parent_process

    global _job
    _job = function, shards
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _run(number: int) -> Any:
    function, shards = _job
    return function(shards[number])


def _on_cluster(
    function: Callable[[Shard], Result], shards: Sequence[Shard], address: str
) -> Iterator[Result]:
    import pickle
    import warnings

    try:
        from distributed import Client
    except ImportError:
        raise AsrError("--scheduler needs Dask: pip install 'fsm-asr[cluster]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AsrError(f"no Dask scheduler answers at {address}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # Sent once, as a task: unlike scattered data, that outlives the worker that holds it.
        shared = client.submit(pickle.loads, pickle.dumps(function), pure=False)

        def submit(number: int) -> Any:
            return client.submit(_call, shared, pickle.dumps(shards[number]), pure=False)

        yield from _in_order(submit, len(shards), 3 * max(1, sum(client.nthreads().values())))


def _call(function: Callable[[Any], Any], pickled_shard: bytes) -> Any:
    import pickle

    return function(pickle.loads(pickled_shard))
