"""Tells Windows-1252 from its neighbours, whose text decodes to other letters without any fault."""

from collections.abc import Iterable

# Each language's letters beyond ASCII. Icelandic is left out, because its ð, ý and þ are the bytes
# of Turkish ğ, ı and ş.
_WESTERN = [
    "àâçèéêëîïôùûüœ",
    "äöüßé",
    "áéíñóúü¿¡ºª",
    "áàâãçéêíóôõúºª",
    "àèéìòùº",
    "æøåé",
    "åäöé",
    "éèëïöüó",
]
_OTHERS = {
    "Windows-1254": ["âçğıi\u0307îöşûü"],  # İ is two characters in lower case
    "Windows-1250": [
        "ąćęłńóśźż",
        "áčďéěíňóřšťúůýž",
        "áäčďéíĺľňóôŕšťúýž",
        "áéíóöőúüű",
        "čćđšž",
        "ăâîşţ",
    ],
}


def is_western(text: str) -> bool:
    """Whether it has letters beyond ASCII, all from one Western European language."""
    return _fits(filter(str.isalpha, {*text}), _WESTERN)


def likelier_code_page(text: str) -> str | None:
    """For text read as Windows-1252: the page in which it spells one language, if it does not."""
    own = "".join(c for c in {*text} if not c.isascii() and c != "£")
    for page, alphabets in _OTHERS.items():
        other = own.encode("cp1252").decode(page, "replace")
        pairs = [(a, b) for a, b in zip(own, other, strict=True) if a.isalpha() or b.isalpha()]
        ours, theirs = [a for a, _ in pairs], [b for _, b in pairs]
        if ours != theirs and _fits(theirs, alphabets) and not _fits(ours, _WESTERN):
            return page
    return None


def _fits(letters: Iterable[str], alphabets: Iterable[str]) -> bool:
    found = {*"".join(letter for letter in letters if not letter.isascii()).lower()}
    return bool(found) and any(found <= {*alphabet} for alphabet in alphabets)
