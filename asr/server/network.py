"""Connections and their limits. The event loop only moves bytes; threads do the listening."""

import asyncio
import logging
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from wyoming.audio import AudioChunk
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event

from asr.errors import AsrError
from asr.parallel.cores import available_cores
from asr.server.service import Service
from asr.server.session import Session

MOST_CONNECTIONS = 64
LONGEST_HEADER, LARGEST_PART = 1 << 16, 1 << 21  # in bytes; a part is an event's data or payload
TURN_BYTES = 1 << 14
IDLE_SECONDS = 60.0  # for a client to send a whole event, or to take one


def address_of(uri: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(uri)
        if parts.scheme == "tcp" and parts.hostname and parts.port is not None:
            return parts.hostname, parts.port
    raise AsrError(f"an address looks like tcp://127.0.0.1:10300, and {uri!r} does not")


def run(service: Service, uri: str, on_ready: Callable[[str], None]) -> None:
    """Serves until SIGTERM or Ctrl-C. `on_ready` gets the address, with the port if 0 was given."""
    # More threads than cores, so that short jobs pass while long ones take those.
    with ThreadPoolExecutor(available_cores() + 2) as threads, suppress(KeyboardInterrupt):
        asyncio.run(_Server(service, threads).run(uri, on_ready))


class _Reader(asyncio.StreamReader):
    """The package's own server would read as many bytes as a header asks for."""

    async def readexactly(self, n: int) -> bytes:
        if n > LARGEST_PART:
            raise AsrError(f"an event's data and its payload have at most {LARGEST_PART:,} bytes")
        return await super().readexactly(n)


class _Server:
    def __init__(self, service: Service, threads: ThreadPoolExecutor) -> None:
        self._service, self._threads = service, threads
        self._clients: set[asyncio.Task[Any]] = set()

    async def run(self, uri: str, on_ready: Callable[[str], None]) -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        with suppress(NotImplementedError):  # Windows has no such signal
            loop.add_signal_handler(signal.SIGTERM, stop.set)
        try:
            server = await loop.create_server(
                lambda: asyncio.StreamReaderProtocol(_Reader(LONGEST_HEADER), self._accept),
                *address_of(uri),
            )
        except OSError as error:
            raise AsrError(f"cannot listen on {uri}: {error.strerror}") from None
        on_ready(f"{uri.rpartition(':')[0]}:{server.sockets[0].getsockname()[1]}")
        try:
            await stop.wait()
        finally:
            server.close()  # the end of asyncio.run cancels the clients' tasks

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer, len(self._clients)))
        self._clients.add(task)
        task.add_done_callback(self._clients.discard)

    async def _serve(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, others: int
    ) -> None:
        loop, session = asyncio.get_running_loop(), Session(self._service)
        writer.transport.set_write_buffer_limits(0)  # so that what was written has been sent
        try:
            if others >= MOST_CONNECTIONS:
                raise AsrError(f"this server takes {MOST_CONNECTIONS} connections at a time")
            while event := await _read(reader):
                for piece in _pieces(event):
                    for answer in await loop.run_in_executor(self._threads, session.answer, piece):
                        await _write(answer.event(), writer)
        except AsrError as error:
            client = writer.get_extra_info("peername") or ["a client"]
            logging.getLogger("asr").warning("%s: %s", client[0], error)
            with suppress(OSError):
                await _write(Error(str(error)).event(), writer)
        except (OSError, EOFError):  # the client has gone, or does not read
            pass
        finally:
            writer.transport.abort()


def _pieces(event: Event) -> list[Event]:
    """Clients take turns at the threads, so one with much audio must not get a long turn."""
    if not (AudioChunk.is_type(event.type) and (audio := event.payload)):
        return [event]
    parts = (audio[at : at + TURN_BYTES] for at in range(0, len(audio), TURN_BYTES))
    return [Event(event.type, event.data, part) for part in parts]


async def _read(reader: asyncio.StreamReader) -> Event | None:
    """None when the client has finished."""
    try:
        async with asyncio.timeout(IDLE_SECONDS):
            event = await async_read_event(reader)
    except TimeoutError:
        raise AsrError(f"no whole event came within {IDLE_SECONDS:g} s") from None
    except (KeyError, TypeError, AttributeError, RecursionError):  # JSON, but no event
        event = None
    if event is None and reader.at_eof():
        return None
    if event is None or not (isinstance(event.type, str) and isinstance(event.data or {}, dict)):
        cause = f"a line of JSON with a `type`, of at most {LONGEST_HEADER:,} bytes"
        raise AsrError(f"a Wyoming event begins with {cause}")
    return Event(event.type, event.data or {}, event.payload)


async def _write(event: Event, writer: asyncio.StreamWriter) -> None:
    async with asyncio.timeout(IDLE_SECONDS):
        await async_write_event(event, writer)
