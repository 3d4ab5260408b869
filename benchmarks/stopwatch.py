"""Runs a command, and writes its seconds, CPU seconds and peak kilobytes to a file.

A child inherits its parent's peak memory as its own. So commands start from this small process.
"""

import os
import sys
import time

report, cores, *command = sys.argv[1:]
if int(cores) and sys.platform == "linux":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(cores) :])
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
seconds = time.perf_counter() - start
kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
with open(report, "w") as file:
    print(seconds, usage.ru_utime + usage.ru_stime, kilobytes, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
