"""Common names of people. Only such a list can tell `ann/1.wav` from `yes/1.wav`."""

import re
import unicodedata

_NAMES = """
aaron abdul abdullah adam adrian agnes ahmad ahmed aisha akira alan albert alberto alejandro
aleksandr alessandro alex alexander alexandra alexei ali alice alicia amanda amina amir amit amy ana
anders andre andrea andreas andrei andrew andy angela anil anita anja ann anna anne annie anthony
anton antonio arjun arthur ashley aya ayse barbara beatriz ben benjamin beth betty bjorn bo bob
boris brandon brian bruce bruno camille carl carla carlos carmen carol caroline catherine charles
charlie charlotte chen chloe chris christian christina christine christopher cindy claire clara
claudia craig dan daniel daniela dave david deborah deepak dennis diana diane diego dmitri donna
dorothy doug ed eduardo edward elena elif elisa elizabeth ella ellen emil emily emma emre eric erik
erin ethan eva eve fatima fatma felix fernando fiona francesca francesco francisco francois frank
fred gabriel gary george giovanni giulia giuseppe greg hana hannah hans harry hassan heather heidi
helen helena henry hiroshi hugo hussein ian ibrahim igor ines ingrid irene irina isaac isabel
isabella ivan jack jackson jacob jake james jan jane janet jason javier jean jeff jennifer jenny
jens jeremy jerry jessica jill jim jimmy jing joan joanna joao joe johan johannes john jon jonas
jonathan jorge jose joseph josh joshua juan judy julia julian julie jurgen justin karen karim karl
kate katherine kathy katie keith kelly ken kenji kevin khalid kim klaus kyle larry lars laura lauren
lea lee leila lena leo li liam linda lisa liu liz louis louise luca lucas lucia lucy luis lukas luke
manuel marc marco marcus margaret maria marie mario mark marta martha martin mary maryam mateo matt
matteo matthew max maya megan mehmet mei melissa mia michael michel michelle miguel mike ming
mohamed mohammad mohammed monica muhammad mustafa nadia nancy natalia natalie natasha nathan neha
neil nicholas nick nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo
patricia patrick paul paula pavel pedro pete peter petra philip pierre piotr pooja priya rachel
rafael rahul raj ravi rebecca ricardo richard rick rita rob robert roberto roger ron rosa ruth ryan
sally sam samantha samuel sandra sanjay sara sarah scott sean sebastian sergei sergio sharon simon
sofia sophia sophie stefan stephanie stephen steve steven sue susan sven takashi tatiana ted teresa
theo thomas tim timothy tina tom tomas tony tyler valentina vanessa vera victor victoria vincent
vladimir walter wang wei wendy william wolfgang xavier yan yuki yusuf zeynep zhang zoe
"""
_KNOWN = frozenset(_NAMES.split())
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def is_person(name: str) -> bool:
    """Whether it begins with a known name, as `José`, `ann_2` and `AnnSmith` do."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    first = _NAME_PART.match(plain)
    return first is not None and first[0].lower() in _KNOWN
