"""Does the pitch rise or fall? Cepstra of the two ends, and a network for any length."""

import io
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))  # for recipes/classifier.py

import click
import numpy as np
import soundfile
from listeners import (
    FILTERS,
    HOP,
    PERIODS,
    WINDOW,
    CepstralNetwork,
    CepstralPeaks,
    SlidingNetwork,
    end_cepstra,
)
from ramps import RATE, Condition, ramp

from asr.formats.output import atomic_write
from asr.report.experiment import Experiment, recipe

FIXED = Condition((0.5, 0.5), (120, 240), varied=False)
TRAINING = Condition((0.4, 0.8), (120, 240))
SHORT, LONG, LOW, HIGH = (0.2, 0.35), (1.0, 3.0), (60, 115), (250, 600)
UNSEEN = {
    "shorter, lower": Condition(SHORT, LOW),
    "shorter, higher": Condition(SHORT, HIGH),
    "longer, lower": Condition(LONG, LOW),
    "longer, higher": Condition(LONG, HIGH),
}
TESTS = {"fixed length, sawtooth": FIXED, "as in training": TRAINING, **UNSEEN}


@recipe("pitch_ramp")
@click.option("--quick", is_flag=True, help="Shorter training and smaller tests.")
def main(experiment: Experiment, quick: bool) -> None:
    """Rising and falling pitch."""
    training_size, steps, test_size = (200, 250, 50) if quick else (1000, 1200, 400)
    show_signals(experiment)
    show_cepstra(experiment)

    experiment.heading("Trainable networks")
    rng = experiment.rng(0)
    signals, rising = TRAINING.draw(training_size, rng)
    cepstral, sliding = CepstralNetwork(rng), SlidingNetwork(rng)
    losses = {
        "cepstral network": cepstral.train(signals, rising, steps, rng),
        "sliding network": sliding.train(signals, rising, steps, rng),
    }
    experiment.say(f"""
        Both networks learn from the same {training_size} signals, of varied timbre and loudness.
        The *cepstral network* has one hidden layer over the two cepstra, so its input has a fixed
        size. The *sliding network* takes any length. It sees a spectrum every
        {1000 * HOP / RATE:.0f} ms on a logarithmic frequency axis, where a change of pitch shifts
        all harmonics alike. {FILTERS} learned filters, each over two successive spectra, slide
        along time and frequency. Their ReLU outputs are averaged over the signal and weighted into
        one number. It has {sum(p.size for p in sliding.network.parameters)} parameters.""")
    show_training(experiment, losses, sliding)

    experiment.heading("Other lengths and pitches")
    listeners = {
        "cepstral peaks": CepstralPeaks().rises,
        "cepstral network": cepstral.rises,
        "sliding network": sliding.rises,
    }
    scores: dict[str, dict[str, float]] = {name: {} for name in listeners}
    for number, (test, condition) in enumerate(TESTS.items(), 1):
        signals, rising = condition.draw(test_size, experiment.rng(number))
        for name, rises in listeners.items():
            scores[name][test] = float((rises(signals) == rising).mean())
    show_scores(experiment, scores, test_size)


def show_signals(experiment: Experiment) -> None:
    experiment.heading("The signals")
    rng = experiment.rng()
    signals = {
        "rising": ramp(100, 200, 1),
        "falling": ramp(200, 100, 1),
        "rising-varied": ramp(150, 220, 1, rng),
        "falling-varied": ramp(500, 300, 1, rng),
    }
    for name, signal in signals.items():
        sound = io.BytesIO()
        soundfile.write(sound, signal, RATE, format="WAV")
        with atomic_write(experiment.folder / f"{name}.wav") as file:
            file.write(sound.getvalue())
    experiment.say(f"""
        The pitch glides evenly, by two semitones or more. A plain signal is a sawtooth. A varied
        one has random harmonic amplitudes and phases, a loudness that wanders over 20 dB, and a
        little noise. Listen: {", ".join(f"[{name}]({name}.wav)" for name in signals)}.""")
    with experiment.figure("signals", "Waveforms and spectrograms", (11, 5)) as figure:
        panels = figure.subplots(2, 4, sharex=True, sharey="row", height_ratios=[1, 2])
        for (wave, spectrum), (name, signal) in zip(panels.T, signals.items(), strict=True):
            wave.plot(np.arange(len(signal)) / RATE, signal, linewidth=0.3)
            wave.set_title(name)
            *_, image = spectrum.specgram(
                signal, NFFT=WINDOW, Fs=RATE, noverlap=448, vmin=-80, vmax=-20
            )
            spectrum.set(xlabel="time (s)", ylim=(0, 2000))
        panels[0, 0].set_ylabel("amplitude")
        panels[1, 0].set_ylabel("frequency (Hz)")
        figure.colorbar(image, ax=panels[1], label="power (dB)")


def show_cepstra(experiment: Experiment) -> None:
    experiment.heading("The cepstrum of each end")
    experiment.say(f"""
        Harmonics make a ripple in the log spectrum, so the cepstrum peaks at the period. The
        *cepstral peaks* classifier takes the first and the last {1000 * WINDOW / RATE:.0f} ms, and
        says "rising" if the period has become shorter. As a network, this is two fixed linear
        layers, the Fourier transforms, with squares and a logarithm as the nonlinearities.""")
    with experiment.figure("cepstra", "A sawtooth that rises from 100 to 200 Hz") as figure:
        axes = figure.subplots()
        for name, cepstrum in zip(["start", "end"], end_cepstra(ramp(100, 200, 1)), strict=True):
            axes.plot(1000 * PERIODS / RATE, cepstrum, label=name)
        axes.set(xlabel="quefrency, or period (ms)", ylabel="cepstral power, relative to the peak")
        axes.legend()


def show_training(
    experiment: Experiment, losses: dict[str, list[float]], sliding: SlidingNetwork
) -> None:
    with experiment.figure("losses", "The training loss, averaged over 25 steps") as figure:
        axes = figure.subplots()
        for name, values in losses.items():
            means = np.reshape(values, (-1, 25)).mean(axis=1)
            axes.semilogy(25 * np.arange(1, len(means) + 1), means, label=name)
        axes.set(xlabel="step", ylabel="cross entropy (nats)")
        axes.legend()

    glides = np.linspace(-24, 24, 25)  # semitones a second
    with experiment.figure("response", "The sliding network on half-second sawtooths") as figure:
        axes = figure.subplots()
        for middle in 80, 170, 400:
            signals = [ramp(middle / ratio, middle * ratio, 0.5) for ratio in 2 ** (glides / 48)]
            axes.plot(glides, sliding.log_odds(signals), ".-", label=f"{middle} Hz")
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set(xlabel="glide (semitones a second)", ylabel='output: log odds of "rising"')
        axes.legend(title="middle pitch")
    experiment.say("""
        The network never finds the pitch. Like a serial cross-correlation, it compares each
        spectrum with the next and responds to the direction in which the harmonics have moved.""")


def show_scores(experiment: Experiment, scores: dict[str, dict[str, float]], count: int) -> None:
    unseen = {name: np.mean([row[test] for test in UNSEEN]) for name, row in scores.items()}
    experiment.results |= {"signals_per_test": count, "accuracy": scores, "unseen": unseen}
    experiment.table(
        [f"{count} new signals each", "seconds", "pitch (Hz)", *scores],
        [
            [test, *("{:g} to {:g}".format(*span) for span in (ranges.seconds, ranges.hertz))]
            + [f"{row[test]:.1%}" for row in scores.values()]
            for test, ranges in TESTS.items()
        ],
    )
    experiment.say(f"""
        In the last four rows neither the length nor the pitch occurred in training. Over them the
        sliding network gets {unseen["sliding network"]:.1%}, the cepstral network
        {unseen["cepstral network"]:.1%} and the cepstral peaks {unseen["cepstral peaks"]:.1%}. A
        cepstrum also peaks at multiples of the period, and timbre can make a wrong peak the
        highest. The cepstral network has its own weights for each period, and learns little about
        those that it never heard. The sliding network shares its weights over frequency, which
        frees it from the pitch range; averages over time, which frees it from the length; and
        normalises each spectrum, which removes the loudness contour. Timbre is the same in
        successive spectra, so it does not look like movement.""")


if __name__ == "__main__":
    main()
