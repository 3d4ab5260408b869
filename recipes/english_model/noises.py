"""What goes on behind the words: recorded noise, babble, and synthetic clatter, hiss and music."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import soxr
from scipy.fft import irfft, next_fast_len, rfft

from asr.frontend.audio import read_audio
from asr.frontend.mels import RATE
from recipes.english_model.labels import Clip

PIECE = 12 * RATE  # of synthetic noise
PIECES = 120  # of each kind
BLOCK = 2_048  # levels are those of the loudest block of this many samples
SHARES = {
    "sounds": 0.19,
    "ambiences": 0.18,
    "rooms": 0.13,
    "clatter": 0.21,
    "hiss": 0.14,
    "babble": 0.10,
    "music": 0.05,
}


class Noises:
    def __init__(
        self, files: Mapping[str, Sequence[Path]], clips: Sequence[Clip], rng: np.random.Generator
    ) -> None:
        self.pieces = {
            kind: [read_audio(path, RATE)[0] for path in paths] for kind, paths in files.items()
        }
        makers: dict[str, Callable[[], np.ndarray]] = {
            "clatter": lambda: _clatter(rng),
            "hiss": lambda: _hiss(rng),
            "babble": lambda: _babble(clips, rng),
            "music": lambda: _music(rng),
        }
        for kind, make in makers.items():
            self.pieces[kind] = [make().astype(np.float32) for _ in range(PIECES)]

    def draw(self, size: int, rng: np.random.Generator) -> tuple[str, np.ndarray]:
        """A kind of noise, and a stretch of it at another speed, with a level of 1."""
        kind = str(rng.choice([*SHARES], p=[*SHARES.values()]))
        piece, speed = (
            self.pieces[kind][rng.integers(len(self.pieces[kind]))],
            rng.uniform(0.7, 1.4),
        )
        places = rng.integers(len(piece)) + np.arange(int(size * speed) + 9)
        sound = soxr.resample(piece.take(places, mode="wrap"), speed, 1, "QQ")[:size]
        return kind, sound / level(sound)


def level(samples: np.ndarray) -> float:
    blocks = samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK)
    return float(np.sqrt(np.einsum("bn,bn->b", blocks, blocks).max() / BLOCK)) + 1e-9


def colour(bins: int, decibels: float, rng: np.random.Generator) -> np.ndarray:
    """A random gain for each bin of a spectrum, which is smooth on a scale like the mel scale."""
    count = rng.integers(3, 14)
    knots = (np.geomspace(1, 16, count) - 1) / 15 * bins
    gains = (10 ** (rng.normal(0, decibels, count) / 20)).astype(np.float32)
    return np.interp(np.arange(bins), knots, gains).astype(np.float32)


def room_response(rng: np.random.Generator) -> np.ndarray:
    """The direct sound, a few reflections, and a tail whose treble dies away first."""
    seconds = rng.uniform(0.15, 0.9)
    times = np.arange(int(0.8 * seconds * RATE)) / RATE
    bright = rng.standard_normal(len(times))
    dull = np.convolve(rng.standard_normal(len(times)), np.hanning(8) / 2, "same")
    tail = bright * 1e-3 ** (times / seconds / rng.uniform(0.5, 1)) + dull * 1e-3 ** (
        times / seconds
    )
    tail[: rng.integers(20, 200)] = 0
    tail[rng.integers(30, 700, 8)] += rng.normal(0, 5, 8)
    tail *= 10 ** (rng.uniform(-18, 4) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return tail.astype(np.float32)


def filtered(
    samples: np.ndarray, response: np.ndarray, gains: Callable[[int], np.ndarray]
) -> np.ndarray:
    """Through an impulse response, and then gains for the given number of bins."""
    size = next_fast_len(len(samples) + max(len(response), 400), real=True)
    spectrum = rfft(samples, size) * gains(size // 2 + 1)
    if len(response) > 1:
        spectrum *= rfft(response, size)
    return irfft(spectrum, size)[: len(samples)]


def _hiss(rng: np.random.Generator) -> np.ndarray:
    """Fans, traffic and running water: steady, swelling or fluttering."""
    spectrum = rfft(rng.standard_normal(PIECE, np.float32))
    tilt = (1 + np.arange(len(spectrum)) / 500) ** -rng.uniform(0, 0.8)
    noise = irfft(spectrum * tilt * colour(len(spectrum), rng.uniform(0, 8), rng))
    knots = rng.normal(0, rng.choice([0, 0.3, 0.8]), int(np.exp(rng.uniform(1.5, 6))))
    return noise * np.exp(np.interp(np.linspace(0, len(knots), PIECE), range(len(knots)), knots))


def _clatter(rng: np.random.Generator) -> np.ndarray:
    """Things that are struck, scraped and dropped in a room."""
    sound = np.zeros(PIECE + RATE)
    for _ in range(rng.integers(8, 70)):
        times = np.arange(int(np.exp(rng.uniform(-3.5, -0.2)) * RATE)) / RATE
        fading = 1e-3 ** (times / times[-1])
        burst = rng.standard_normal(len(times)) * fading ** rng.choice([0.3, 1, 6])
        event = irfft(rfft(burst) * colour(len(times) // 2 + 1, 9, rng))
        for hertz in np.exp(rng.uniform(np.log(250), np.log(7500), rng.choice([0, 0, 3, 8]))):
            ring = np.sin(2 * np.pi * hertz * times) * fading ** rng.uniform(1, 3)
            event += 3 * rng.random() * event.std() * ring[: len(event)]
        at, gain = rng.integers(PIECE), np.exp(rng.normal(0, 0.8)) / np.abs(event).max()
        sound[at : at + len(event)] += gain * event
    sound = filtered(sound[:PIECE], room_response(rng), np.ones)
    hiss = _hiss(rng)
    return sound / level(sound) + 10 ** rng.uniform(-1.8, 0) * hiss / level(hiss)


def _babble(clips: Sequence[Clip], rng: np.random.Generator) -> np.ndarray:
    talkers = [clips[at].samples for at in rng.integers(len(clips), size=rng.integers(3, 10))]
    places = np.arange(PIECE)
    sound = sum(t.take(places + rng.integers(len(t)), mode="wrap") / t.std() for t in talkers)
    return filtered(np.asarray(sound), room_response(rng), np.ones)


def _music(rng: np.random.Generator) -> np.ndarray:
    """Notes, chords and beeps."""
    sound, timbre = np.zeros(PIECE + 2 * RATE), rng.random(rng.integers(1, 9)) ** 2
    for _ in range(rng.integers(10, 70)):
        times = np.arange(int(rng.uniform(0.1, 1.2) * RATE), dtype=np.float32) / RATE
        hertz, at = 55 * 2 ** (rng.integers(62) / 12), rng.integers(PIECE)
        partials = [(n * hertz, gain) for n, gain in enumerate(timbre, 1) if n * hertz < RATE / 2]
        note = sum(gain * np.sin(np.float32(2 * np.pi * f) * times) for f, gain in partials)
        sound[at : at + len(times)] += note * np.exp(-rng.choice([0, 3, 8]) * times)
    return sound[:PIECE]
