"""Local workers: how many there are, and that any way of starting them gives the same result."""

import os
import sys
from functools import partial
from pathlib import Path

import pytest

from asr import parallel

# Workers that are spawned share no memory, as on macOS and Windows. Small shards make sure of work.
SPAWN = """
import atexit, multiprocessing, sys
from asr import parallel
multiprocessing.set_start_method("spawn")
parallel.shards_of = lambda items, *_, **__: [items[at : at + 2] for at in range(0, len(items), 2)]
atexit.register(lambda: print("multiprocessing.popen_spawn_posix" in sys.modules, file=sys.stderr))
"""


def spawned(spawn, line, prelude=""):
    output, errors = spawn(f"{line} -j 2", SPAWN + prelude).communicate()
    assert errors.endswith("True\n") or sys.platform == "win32", errors
    return output


@pytest.mark.parametrize(
    "line",
    ["decode samples --format json", "decode -m commands.model commands-test --nbest 2"],
)
def test_spawned_workers_decode_alike(cli, spawn, monkeypatch, line):
    # The same shards, since sums over batches of other sizes can round to another last digit.
    monkeypatch.setattr(parallel, "shards_of", partial(parallel.shards_of, fewest=2, most=2))
    assert spawned(spawn, line) == cli(f"{line} -j 1").stdout != ""


def test_spawned_workers_align_alike(cli, spawn):
    line = "align -m commands.model commands-test --format ctm -o"
    spawned(spawn, f"{line} there")
    cli(f"{line} here -j 1")
    assert Path("there/phones.ctm").read_text() == Path("here/phones.ctm").read_text() != ""


def test_spawned_workers_train_the_same_model(cli, spawn, monkeypatch):
    small_shards = "from asr.training import recordings; recordings.SHARD_FRAMES = 1000"
    monkeypatch.setattr("asr.training.recordings.SHARD_FRAMES", 1000)
    spawned(spawn, "train commands --backend gaussian -o there", small_shards)
    cli("train commands --backend gaussian -o here -j 1")
    assert Path("there").read_bytes() == Path("here").read_bytes()


@pytest.mark.parametrize(
    ("groups", "files", "least"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "300000 100000"}, 2),
        (
            "4:cpu,cpuacct:/out",
            {"cpu/cpu.cfs_quota_us": "500", "cpu/cpu.cfs_period_us": "1000"},
            0.5,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "1000"}, None),
    ],
)
def test_a_containers_quota_is_read(tmp_path, groups, files, least):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert min(parallel.cores._cpu_quotas(tmp_path), default=None) == least


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize(("quotas", "cores"), [([], 8), ([0.5], 1), ([4, 2.5], 3), ([20], 8)])
def test_jobs_keep_within_the_quota(monkeypatch, quotas, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    monkeypatch.setattr(parallel.cores, "_cpu_quotas", lambda _: quotas)
    assert (parallel.Workers(None).cores, parallel.Workers(5).cores) == (cores, 5)


@pytest.mark.parametrize(
    ("variable", "expected"), [("OPENBLAS", "3"), ("OMP", "None"), ("OTHER", "1")]
)
def test_the_command_line_keeps_the_users_thread_settings(spawn, monkeypatch, variable, expected):
    for name in ("OPENBLAS", "OMP"):
        monkeypatch.delenv(f"{name}_NUM_THREADS", raising=False)
    monkeypatch.setenv(f"{variable}_NUM_THREADS", "3")
    report = "import atexit, os; atexit.register(lambda: print(os.getenv('OPENBLAS_NUM_THREADS')))"
    assert spawn("--help", report).stdout.read().split()[-1] == expected
