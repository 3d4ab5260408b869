"""The errors and warnings that a user's input can cause. Any other exception is a bug."""

from os import PathLike


class AsrError(Exception):
    """Something that the user can put right; the message says what."""


class OptionError(AsrError):
    """An option would put it right. The cause says so in words; the command line adds the flag."""

    def __init__(self, cause: str, option: str) -> None:
        super().__init__(cause, option)
        self.cause, self.option = cause, option

    def __str__(self) -> str:
        return self.cause


class InputError(AsrError):
    """A fault in a file, reported as `path:line: cause`."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = str(path), cause, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


def warn(message: str, *values: object) -> None:
    """To the logger `asr`. Most runs have no warning, and start sooner without `logging`."""
    import logging

    logging.getLogger("asr").warning(message, *values, stacklevel=2)
