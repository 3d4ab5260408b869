"""PocketSphinx with its own English model. Arguments: a JSGF grammar, and 16 kHz WAV files."""

import sys
import wave

from pocketsphinx import Decoder

grammar, *paths = sys.argv[1:]
# Its second pass, which is on by default, is slow with a grammar and adds errors.
decoder = Decoder(jsgf=grammar, bestpath=False, loglevel="FATAL")
for path in paths:
    with wave.open(path) as file:
        decoder.start_utt()
        decoder.process_raw(file.readframes(file.getnframes()), full_utt=True)
        decoder.end_utt()
    print(path, decoder.hyp().hypstr if decoder.hyp() else "", sep="\t")
