import os
import subprocess
import sys

import pytest

from asr.formats.output import check_output, write_text

WRITER = """
import sys
from asr.formats.output import atomic_write
with atomic_write(sys.argv[1]) as file:
    print("writing", flush=True)
    file.write(sys.stdin.buffer.read())
"""


def writer(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes)
    assert process.stdout.readline()
    return process


@pytest.mark.skipif(sys.platform == "win32", reason="there, the file must first grow old")
@pytest.mark.parametrize("next_step", [check_output, lambda path: write_text(path, "")])
def test_what_a_killed_write_left_is_removed_and_nothing_else(tmp_path, next_step):
    (tmp_path / "notes.partial").touch()
    with writer(tmp_path / "slow") as slow, writer(tmp_path / "killed") as killed:
        killed.kill()
        killed.wait()
        assert len(os.listdir(tmp_path)) == 3
        next_step(tmp_path / "next")
        slow.communicate(b"whole")
    assert set(os.listdir(tmp_path)) - {"next"} == {"notes.partial", "slow"}
    assert (tmp_path / "slow").read_bytes() == b"whole"
