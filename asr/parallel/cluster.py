"""Workers on a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from asr.errors import AsrError, warn
from asr.parallel.futures import in_order

Shard = TypeVar("Shard")
Result = TypeVar("Result")

NO_WORKER_SECONDS = 20  # how long a cluster may be without workers


def on_cluster(
    function: Callable[[Shard], Result], shards: Sequence[Shard], address: str
) -> Iterator[Result]:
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

        for future in in_order(submit, len(shards), 3 * max(1, sum(client.nthreads().values()))):
            yield _result_from(client, future, address)


def _result_from(client: Any, future: Any, address: str) -> Any:
    """Some clusters start workers only once there is work, so they are waited for a little."""
    idle_seconds = 0
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=1)  # waits, and does not raise the task's own error
            break
        idle_seconds = 0 if client.nthreads() else idle_seconds + 1
        if idle_seconds == 1:
            warn(f"Waiting for a Dask worker to join {address}.")
        if idle_seconds >= NO_WORKER_SECONDS:
            remedy = f"start one with `dask worker {address}`"
            raise AsrError(f"the Dask scheduler at {address} has no workers; {remedy}")
    return future.result()


def _call(function: Callable[[Any], Any], pickled_shard: bytes) -> Any:
    return function(pickle.loads(pickled_shard))
