"""The trained network as a model: the encoder, the scorer over it, and the scorer's topology."""

from itertools import product

import torch

from asr.acoustic.ctc import HESITATION, CtcScorer
from asr.errors import AsrError
from asr.formats.arpa import format_arpa
from asr.formats.lexicon import SILENCE
from asr.frontend.encoder import EncoderFrontEnd
from asr.graph.ngram import estimate_bigram
from asr.graph.topology import State, Topology
from asr.models.digits import digit_lexicon
from asr.models.model import Calibration, Model
from recipes.english_model.export import load_onnx, to_onnx
from recipes.english_model.labels import PHONES
from recipes.english_model.network import PhoneNetwork

PHONE_WEIGHT, LANGUAGE_WEIGHT, WORD_PENALTY = 0.6, 1.0, 3.5
STAY = 0.15  # below one half, each phone earns a little, which makes up for spikes lost in noise
HESITATION_PHONES, HESITATION_CHANCE = ("AH", "M", "ER"), 1e-8
THRESHOLD = 0.7  # above one half, since a wrong answer costs more than asking again
FEWEST_FRAMES = 20  # the network has seldom heard less than 0.8 s
# Function words that have a weak form and seldom bear the meaning.
WEAK_WORDS = frozenset({"A", "AN", "AND", "I", "OF", "THE", "TO"})


def assemble(network: PhoneNetwork) -> Model:
    """Its confidences are not calibrated yet."""
    scorer = CtcScorer(
        CtcScorer.labels_for(SILENCE, PHONES[1:]),
        network.outputs.weight.detach().numpy().T.copy(),
        network.outputs.bias.detach().numpy(),
        PHONE_WEIGHT,
        [PHONES.index(phone) for phone in HESITATION_PHONES],
    )
    lexicon = digit_lexicon()
    return Model(
        EncoderFrontEnd(to_onnx(network), fewest_frames=FEWEST_FRAMES),
        scorer,
        topology(),
        lexicon,
        "word-loop",
        LANGUAGE_WEIGHT,
        WORD_PENALTY,
        bigram=format_arpa(estimate_bigram([*product(lexicon, repeat=3)], lexicon)),
        english=True,
        calibration=Calibration(threshold=THRESHOLD, weak_words=sorted(WEAK_WORDS)),
    )


def take_weights(network: PhoneNetwork, model: Model) -> None:
    """The reverse of `assemble`, so that training can go on from a finished model."""
    front_end, scorer = model.front_end, model.scorer
    if not (isinstance(front_end, EncoderFrontEnd) and isinstance(scorer, CtcScorer)):
        raise AsrError("training can only go on from a model that this recipe made")
    load_onnx(network, front_end.network)
    weights = {"weight": torch.tensor(scorer.weights.T), "bias": torch.tensor(scorer.bias)}
    network.outputs.load_state_dict(weights)


def topology(stay: float = STAY) -> Topology:
    """A phone is any blanks, its spike, and at least one blank. A pause may hold an "um" too."""
    units: dict[str, tuple[State, ...]] = {
        phone: (
            State(f"{phone}_", stay, 0),
            State(phone, stay, 0, 0.5),
            State(f"{phone}_", stay, 1 - stay),
        )
        for phone in PHONES[1:]
    }
    units[SILENCE] = (
        State(SILENCE, stay, 1 - stay - HESITATION_CHANCE),
        *[State(HESITATION, stay, 0)] * 2,
        State(SILENCE, stay, 1 - stay),
    )
    return Topology.of_phones(units)
