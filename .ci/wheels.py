"""Shows that pip finds a wheel of every dependency for each system and Python, from any machine.

Usage: python .ci/wheels.py [EXTRA]...
"""

import json
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
MARKERS = ("os_name", "sys_platform", "platform_system", "platform_machine")
SYSTEMS = {  # the values of the MARKERS, and the wheels' platform tags
    "macOS 14 on Arm": (("posix", "darwin", "Darwin", "arm64"), ["macosx_14_0_arm64"]),
    "Windows on x86-64": (("nt", "win32", "Windows", "AMD64"), ["win_amd64"]),
    "Linux on Arm": (  # with the glibc of Debian 12, and so of Raspberry Pi OS
        ("posix", "linux", "Linux", "aarch64"),
        ["manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 37))],
    ),
}
# Whatever --platform says, pip tests markers against the machine that it runs on. This gives it the
# target's values, for our requirements and for theirs.
PIP = """
import json, runpy, sys
from pip._vendor.packaging import markers
target = markers.default_environment() | json.loads(sys.argv.pop(1))
markers.default_environment = target.copy
runpy.run_module("pip", run_name="__main__")
"""


def with_extras(requirements: Sequence[str], extras: Sequence[str] = ()) -> Iterator[str]:
    """The project's own extras are spelled out, so that pip never asks an index for the project."""
    for requirement in requirements:
        name, _, own = requirement.partition("[")
        if name == PROJECT["name"]:
            yield from with_extras([], own.rstrip("]").split(","))
        else:
            yield requirement
    for extra in extras:
        yield from with_extras(PROJECT["optional-dependencies"][extra])


def resolves(system: str, python: str, requirements: Sequence[str], folder: str) -> bool:
    values, tags = SYSTEMS[system]
    target = dict(zip(MARKERS, values, strict=True))
    target |= {"python_version": python, "python_full_version": f"{python}.0"}
    command = [sys.executable, "-c", PIP, json.dumps(target), "download", "--quiet"]
    command += ["--disable-pip-version-check", "--only-binary=:all:", f"--dest={folder}"]
    command += [f"--python-version={python}", *(f"--platform={tag}" for tag in tags)]
    found = subprocess.run([*command, *requirements]).returncode == 0
    print(f"{system}, Python {python}: {'resolves' if found else 'FAILS'}", flush=True)
    return found


if __name__ == "__main__":
    wanted = list(with_extras(PROJECT["dependencies"], sys.argv[1:]))
    with TemporaryDirectory() as wheels:
        outcomes = [resolves(*target, wanted, wheels) for target in product(SYSTEMS, PYTHONS)]
    sys.exit(not all(outcomes))
