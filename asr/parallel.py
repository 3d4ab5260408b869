"""Maps over shards of utterances: in this process, on local workers or on a Dask cluster."""

import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from asr.errors import AsrError

Shard = TypeVar("Shard")
Result = TypeVar("Result")

NO_WORKER_SECONDS = 20  # how long a cluster may be without workers
MOST_ON_WINDOWS = 61  # processes that one parent can wait for

_job: tuple[Callable[[Any], Any], Sequence[Any]]  # what a local worker was started for


@dataclass(frozen=True)
class Workers:
    """`jobs=None` means every core. The words do not depend on who computes them."""

    jobs: int | None = 1
    scheduler: str | None = None

    @property
    def cores(self) -> int:
        return self.jobs or available_cores()

    def map(self, function: Callable[[Shard], Result], shards: Sequence[Shard]) -> Iterator[Result]:
        """In order, and only a little ahead of the reader, so that memory stays bounded."""
        if self.scheduler:
            return _on_cluster(function, shards, self.scheduler)
        # Without fork, workers take a second to start, so there they must be asked for.
        count = min(self.cores if self.jobs or sys.platform == "linux" else 1, len(shards))
        return _on_processes(function, shards, count) if count > 1 else map(function, shards)


def available_cores() -> int:
    """Those that this process may run on, or fewer if its container has a CPU quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return math.ceil(min([len(os.sched_getaffinity(0)), *_cpu_quotas(Path("/"))]))


def _cpu_quotas(root: Path) -> Iterator[float]:
    """In cores, of this process's control groups and those above them, in versions 1 and 2."""
    groups = ["0::/", "1:cpu:/"]
    with suppress(OSError):
        groups += (root / "proc/self/cgroup").read_text().splitlines()
    for _, controllers, group in (line.split(":", 2) for line in groups):
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            with suppress(OSError, ValueError):  # no quota is written as `max`, or as -1
                quota, period = " ".join((folder / name).read_text() for name in names).split()
                if int(quota) > 0:
                    yield int(quota) / int(period)


def shards_of(items: Sequence[Shard], fewest: int = 40, most: int = 400) -> list[Sequence[Shard]]:
    """Enough shards to keep workers evenly busy, each large enough to be worth sending."""
    size = min(max(len(items) // 16 + 1, fewest), most)
    return [items[at : at + size] for at in range(0, len(items), size)]


def _in_order(submit: Callable[[int], Any], count: int, ahead: int) -> Iterator[Any]:
    """Futures, each given out only after some later ones have been submitted."""
    waiting: deque[Any] = deque()
    for number in range(count):
        waiting.append(submit(number))
        if len(waiting) > ahead:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def _on_processes(
    function: Callable[[Shard], Result], shards: Sequence[Shard], count: int
) -> Iterator[Result]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import current_process, get_context, get_start_method

    if current_process().daemon:  # the worker of a host program's pool may start none of its own
        yield from map(function, shards)
        return
    # A host program that chose `spawn` has reasons not to be forked.
    forks = sys.platform == "linux" and get_start_method(allow_none=True) != "spawn"
    count = min(count, MOST_ON_WINDOWS) if sys.platform == "win32" else count
    # A fork has all the shards for free. Any other worker is sent only those that it works on.
    context, inherited = (get_context("fork"), shards) if forks else (get_context("spawn"), ())
    pool = ProcessPoolExecutor(count, context, _start_worker, (function, inherited))

    def submit(number: int) -> Any:
        return pool.submit(_run_inherited, number) if forks else pool.submit(_run, shards[number])

    try:
        yield from (future.result() for future in _in_order(submit, len(shards), 3 * count))
    except BrokenProcessPool:
        guard = "" if forks else ', or the script lacks `if __name__ == "__main__":`'
        cause = f"a worker was killed, perhaps for lack of memory{guard}"
        raise AsrError(f"{cause}; try with fewer jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any], shards: Sequence[Any]) -> None:
    import signal
    import threading
    from multiprocessing import parent_process

    global _job
    _job = function, shards
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    if not os.environ.keys() & {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"}:
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _run(shard: Any) -> Any:
    return _job[0](shard)


def _run_inherited(number: int) -> Any:
    return _run(_job[1][number])


def _on_cluster(
    function: Callable[[Shard], Result], shards: Sequence[Shard], address: str
) -> Iterator[Result]:
    import pickle
    import warnings

    try:
        from distributed import Client
    except ImportError:
        raise AsrError("a scheduler needs Dask: pip install 'fsm-asr[cluster]'") from None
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

        for future in _in_order(submit, len(shards), 3 * max(1, sum(client.nthreads().values()))):
            yield _result_from(client, future, address)


def _result_from(client: Any, future: Any, address: str) -> Any:
    """Some clusters start workers only once there is work, so they are waited for a little."""
    import logging

    idle_seconds = 0
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=1)  # waits, and does not raise the task's own error
            break
        idle_seconds = 0 if client.nthreads() else idle_seconds + 1
        if idle_seconds == 1:
            logging.getLogger("asr").warning(f"Waiting for a Dask worker to join {address}.")
        if idle_seconds >= NO_WORKER_SECONDS:
            remedy = f"start one with `dask worker {address}`"
            raise AsrError(f"the Dask scheduler at {address} has no workers; {remedy}")
    return future.result()


def _call(function: Callable[[Any], Any], pickled_shard: bytes) -> Any:
    import pickle

    return function(pickle.loads(pickled_shard))
