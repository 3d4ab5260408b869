"""The trained network as a model: the encoder, the scorer over it, and the scorer's topology."""

from itertools import product

from asr.acoustic.ctc import HESITATION, CtcScorer
from asr.formats.arpa import format_arpa
from asr.formats.lexicon import SILENCE
from asr.frontend.encoder import EncoderFrontEnd
from asr.graph.ngram import estimate_bigram
from asr.graph.topology import State, Topology
from asr.models.digits import digit_lexicon
from asr.models.model import Model
from recipes.english_model.export import to_onnx
from recipes.english_model.labels import PHONES
from recipes.english_model.network import PhoneNetwork

PHONE_WEIGHT, BLANK_COST, LANGUAGE_WEIGHT, WORD_PENALTY = 0.6, 1.5, 1.0, 0.0
HESITATION_PHONES, HESITATION_CHANCE = ("AH", "M", "ER"), 0.01


def assemble(network: PhoneNetwork) -> Model:
    """Its confidences are not calibrated yet."""
    scorer = CtcScorer(
        CtcScorer.labels_for(SILENCE, PHONES[1:]),
        network.outputs.weight.detach().numpy().T.copy(),
        network.outputs.bias.detach().numpy(),
        PHONE_WEIGHT,
        BLANK_COST,
        [PHONES.index(phone) for phone in HESITATION_PHONES],
    )
    lexicon = digit_lexicon()
    return Model(
        EncoderFrontEnd(to_onnx(network)),
        scorer,
        topology(),
        lexicon,
        "word-loop",
        LANGUAGE_WEIGHT,
        WORD_PENALTY,
        bigram=format_arpa(estimate_bigram([*product(lexicon, repeat=3)], lexicon)),
        english=True,
    )


def topology() -> Topology:
    """A phone is any blanks, its spike, and at least one blank. A pause may hold an "um" too."""
    units: dict[str, tuple[State, ...]] = {
        phone: (State(f"{phone}_", 0.5, 0), State(phone, 0.5, 0, 0.5), State(f"{phone}_", 0.5, 0.5))
        for phone in PHONES[1:]
    }
    units[SILENCE] = (
        State(SILENCE, 0.5, 0.5 - HESITATION_CHANCE),
        *[State(HESITATION, 0, 0)] * 3,
        State(HESITATION, 0.45, 0),
        State(SILENCE, 0.5, 0.5),
    )
    return Topology.of_phones(units)
