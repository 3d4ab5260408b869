"""Kaldi as a peer: its usual programs, from audio files to word numbers."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from asr.corpus import Utterance
from benchmarks.bench import Absent, Bench, Command, heard_in

# Dithering is off, because it would triple Kaldi's time for features.
FEATURES = "compute-mfcc-feats --use-energy=false --dither=0"
SEARCH = "add-deltas ark:- ark:- | gmm-decode-faster --beam=13 --acoustic-scale=0.083333"
FILES = '"$2/final.mdl" "$2/HCLG.fst" ark:- ark,t:-'
SCRIPTS = {
    "fsdd-mono": f"{FEATURES} --sample-frequency=8000 scp:wav.scp ark:- | {SEARCH} {FILES}",
    "an4-tri": f"{FEATURES} scp:wav.scp ark:feats.ark;"
    "compute-cmvn-stats ark:feats.ark ark:cmvn.ark;"
    f"apply-cmvn ark:cmvn.ark ark:feats.ark ark:- | {SEARCH} --max-active=7000 {FILES}",
}


class Kaldi:
    def __init__(self, bench: Bench, name: str) -> None:
        if not (program := shutil.which("gmm-decode-faster", path=bench.kaldi)):
            raise Absent("Kaldi's programs were not found; name their folder with --kaldi")
        if not bench.kaldi_models or not (bench.kaldi_models / name).is_dir():
            raise Absent(f"Kaldi's model {name} was not found; see --kaldi-models")
        self.programs, self.work = Path(program).absolute().parent, bench.work
        self.model, self.script = (bench.kaldi_models / name).absolute(), SCRIPTS[name]

    def decoding(self, utterances: Sequence[Utterance]) -> Command:
        lines = sorted(f"{u.id} {Path(u.path).absolute()}\n" for u in utterances)
        (self.work / "wav.scp").write_text("".join(lines))
        script = f'PATH={shlex.quote(str(self.programs))}; cd "$1"; {self.script}'
        return ["bash", "-eo", "pipefail", "-c", script, "kaldi", self.work, self.model]

    def heard(self, output: str) -> dict[str, list[str]]:
        symbols = map(str.split, (self.model / "words.txt").read_text().splitlines())
        words = {number: word for word, number in symbols}
        return {name: [words[n] for n in numbers] for name, numbers in heard_in(output).items()}
