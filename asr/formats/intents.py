"""Home Assistant's sentence files, in YAML or JSON, as hassil parses them."""

from typing import TYPE_CHECKING, Any

from asr.errors import InputError
from asr.formats.text import StrPath

if TYPE_CHECKING:
    from hassil import Intents


def parse_intents(text: str, source: StrPath) -> "Intents":
    try:
        import yaml
        from hassil import Intents
        from hassil.parser import ParseError
    except ImportError:
        cause = "Home Assistant's sentences need `pip install 'fsm-asr[home-assistant]'`"
        raise InputError(source, cause) from None
    # Dates stay text, so that every slot can be printed as JSON.
    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    loader.add_constructor("tag:yaml.org,2002:timestamp", loader.construct_yaml_str)
    try:
        document = yaml.load(text, loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"is not YAML: {getattr(error, 'problem', error)}"
        raise InputError(source, cause, mark and mark.line + 1) from None
    try:
        intents = Intents.from_dict({"language": "en"} | document)
        for intent in intents.intents.values():
            for block in intent.data:
                if isinstance(block.sentence_texts, str):
                    raise TypeError("`sentences` is not a list")
                _ = block.sentences  # hassil parses them only when asked
    except KeyError as error:
        raise InputError(source, f"is not a sentence file: a key {error} is missing") from None
    except ParseError as error:
        raise InputError(source, f"a template is faulty; is a bracket unmatched? {error}") from None
    except (TypeError, ValueError, AttributeError, AssertionError, RecursionError) as error:
        hint = "numbers and the words on, off, yes and no need quotes"
        raise InputError(source, f"hassil cannot read it ({error}); {hint}") from None
    return intents
