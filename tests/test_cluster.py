"""The commands on a real Dask cluster, whose workers have another working folder."""

import os
import signal
from pathlib import Path

import pytest

from asr.training import recordings

distributed = pytest.importorskip("distributed")

MANY = "-m commands.model --format json" + " commands" * 15


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        yield cluster


def test_training_gives_the_same_model(cluster, cli, monkeypatch):
    monkeypatch.setattr(recordings, "SHARD_FRAMES", 1000)
    ways = {"alone": "-j 1", "local": "-j 2", "cluster": f"--scheduler {cluster.scheduler_address}"}
    for name, way in ways.items():
        cli(f"train commands --backend mog -o {name} {way}")
    assert len({Path(name).read_bytes() for name in ways}) == 1


@pytest.mark.parametrize(
    "line",
    [
        "decode samples --format json --nbest 2 -g digits.jsgf",
        "decode -m commands.model commands-test --adapt",
        "decode -m table.model test.ascii",
        "features commands-test -o table",
    ],
)
def test_the_same_output(cluster, cli, line):
    Path("digits.jsgf").write_bytes(
        (Path(__file__).parents[1] / "lexicon/digits.jsgf").read_bytes()
    )
    assert cli(line, "--scheduler", cluster.scheduler_address).stdout == cli(line).stdout


def test_files_are_written_where_they_were_asked_for(cluster, cli):
    there = f"--scheduler {cluster.scheduler_address}"
    cli(f"arcs -m table.model test.ascii -o arcs {there}")
    assert cli(f"decode arcs --lattices out {there}").stdout == Path("test.ref").read_text()
    assert len(os.listdir("out")) == 12


def test_a_worker_killed_midway(cluster, cli, monkeypatch):
    from asr.cli import printing

    expected, formatted = cli(f"decode {MANY} -j 1").stdout, printing.formatted
    with distributed.Client(cluster, set_as_default=False) as client:
        doomed = [*client.run(os.getpid).values()][:1]

    def kill_at_the_first_result(*arguments):
        while doomed:
            os.kill(doomed.pop(), signal.SIGKILL)
        return formatted(*arguments)

    monkeypatch.setattr(printing, "formatted", kill_at_the_first_result)
    assert cli(f"decode {MANY} --scheduler {cluster.scheduler_address}").stdout == expected
    assert not doomed


def test_a_scheduler_with_no_workers_is_named(cli, monkeypatch, caplog):
    monkeypatch.setattr("asr.parallel.cluster.NO_WORKER_SECONDS", 2)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=0, **local) as empty:
        line = f"decode -m commands.model commands-test --scheduler {empty.scheduler_address}"
        assert "has no workers" in cli(line, status=1).stderr
    assert "Waiting for a Dask worker" in caplog.text
