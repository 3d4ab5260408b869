"""What goes on behind the words, borrowed from the rest of the corpus."""

from collections.abc import Sequence

import numpy as np

from asr.frontend.spectra import mean_power

SHORTEST_ROOM = 30  # frames of silence in a recording, for its room to be borrowed
ROOM_CHANCE, ROOM_DECIBELS, LOUDEST_ROOM = 0.3, 5, 0.1  # from its own level; of the words' peak
NOISE_CHANCE, NOISE_DECIBELS = 0.3, (5, 40)  # from peak to peak
CHATTER_CHANCE, CHATTER_DECIBELS = 0.15, (17, 40)

Example = tuple[np.ndarray, np.ndarray]  # spectra, and a label for each frame


class Backgrounds:
    def __init__(self, examples: Sequence[Example], silence: int) -> None:
        self.speeches, self.noises, self.rooms = [], [], []
        for spectra, labels in examples:
            if (quiet := labels == silence).all():
                self.noises.append(spectra)
                continue
            self.speeches.append(spectra)
            if quiet.sum() >= SHORTEST_ROOM:
                self.rooms.append((spectra, quiet))

    def __call__(self, spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Perhaps in another room, with a recorded noise, or with people talking far off."""
        peak, frames = mean_power(spectra).max(), len(spectra)
        if self.rooms and rng.random() < ROOM_CHANCE:
            room = self.room(frames, rng) * 10 ** (rng.uniform(-1, 1) * ROOM_DECIBELS / 10)
            spectra = spectra + room * (peak * min(1, LOUDEST_ROOM / mean_power(room).max()))
        for sounds, chance, decibels in (
            (self.noises, NOISE_CHANCE, NOISE_DECIBELS),
            (self.speeches, CHATTER_CHANCE, CHATTER_DECIBELS),
        ):
            if sounds and rng.random() < chance:
                sound = sounds[rng.integers(len(sounds))]
                level = 10 ** (-rng.uniform(*decibels) / 10) * peak / mean_power(sound).max()
                spectra = spectra + level * _looped(sound, frames, rng)
        return spectra

    def room(self, frames: int, rng: np.random.Generator) -> np.ndarray:
        """Some recording's hiss, clicks and breath, as a share of the power of its words."""
        spectra, quiet = self.rooms[rng.integers(len(self.rooms))]
        return _looped(spectra[quiet], frames, rng) / mean_power(spectra).max() + 1e-12


def _looped(spectra: np.ndarray, frames: int, rng: np.random.Generator) -> np.ndarray:
    """Forwards and backwards in turn, so that it never jumps."""
    period = 2 * len(spectra)
    steps = (rng.integers(period) + np.arange(frames)) % period
    return spectra[np.minimum(steps, period - 1 - steps)]
