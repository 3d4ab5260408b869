"""Maps over shards of utterances: in this process, on local workers or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from asr.parallel.cores import available_cores
from asr.progress import progress

Item = TypeVar("Item")
Shard = TypeVar("Shard")
Result = TypeVar("Result")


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
            from asr.parallel.cluster import on_cluster

            return on_cluster(function, shards, self.scheduler)
        # Without fork, workers take a second to start, so there they must be asked for.
        count = min(self.cores if self.jobs or sys.platform == "linux" else 1, len(shards))
        if count < 2:
            return map(function, shards)
        from asr.parallel.local import on_processes

        return on_processes(function, shards, count)

    def results(
        self,
        function: Callable[[Sequence[Item]], Iterable[Result]],
        items: Sequence[Item],
        label: str,
    ) -> Iterator[Result]:
        """All that `function` returns for shards of the items, under a progress bar."""
        shards = shards_of(items)
        for results in progress(self.map(function, shards), label, len(shards)):
            yield from results


def shards_of(items: Sequence[Item], fewest: int = 40, most: int = 400) -> list[Sequence[Item]]:
    """Enough shards to keep workers evenly busy, each large enough to be worth sending."""
    size = min(max(len(items) // 16 + 1, fewest), most)
    return [items[at : at + size] for at in range(0, len(items), size)]
