"""Workers that are processes on this machine."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import current_process, get_context, get_start_method, parent_process
from typing import Any, TypeVar

from asr.errors import AsrError
from asr.parallel.futures import in_order

Shard = TypeVar("Shard")
Result = TypeVar("Result")

MOST_ON_WINDOWS = 61  # processes that one parent can wait for

_job: tuple[Callable[[Any], Any], Sequence[Any]]  # what a local worker was started for


def on_processes(
    function: Callable[[Shard], Result], shards: Sequence[Shard], count: int
) -> Iterator[Result]:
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
        yield from (future.result() for future in in_order(submit, len(shards), 3 * count))
    except BrokenProcessPool:
        guard = "" if forks else ', or the script lacks `if __name__ == "__main__":`'
        cause = f"a worker was killed, perhaps for lack of memory{guard}"
        raise AsrError(f"{cause}; try with fewer jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any], shards: Sequence[Any]) -> None:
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
