"""PocketSphinx with its own English model. Arguments: a JSGF grammar and a 16 kHz WAV file."""

import sys
import wave

from pocketsphinx import Decoder

grammar, path = sys.argv[1:]
decoder = Decoder(jsgf=grammar, loglevel="FATAL")
with wave.open(path) as file:
    decoder.start_utt()
    decoder.process_raw(file.readframes(file.getnframes()), full_utt=True)
    decoder.end_utt()
print("clip", decoder.hyp().hypstr if decoder.hyp() else "")
