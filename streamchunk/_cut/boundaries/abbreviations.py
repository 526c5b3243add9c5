"""Words whose full stop may end no sentence.

Those of other languages are no English words, nor usual in code, so English keeps its cuts.
"""

import re
from typing import Final

# Looked up as written and in lower case.
NEVER_LAST: Final = frozenset(
    "mr mrs Ms dr prof sr st mt Rev hon Gen Col capt lt sgt sen gov messrs vs cf viz "
    "e.g i.e approx ca resp incl excl esp "
    "z.b d.h bzw vgl ggf evtl inkl exkl zzgl abzgl bspw bzgl ehem insb allg hrsg dipl sog "
    "mme mlle mmes mlles Ste boul p.ex càd "
    "Sra Srta Sres Sras Dra Dña Avda Gral Excmo Excma Ilmo p.ej "
    "ул пр-т просп пер наб бул пл пос оз проф акад доц тов св ср напр англ лат т.е т.к т.н".split()
)
# These end a sentence only before a capital letter.
SOMETIMES_LAST: Final = frozenset(
    "etc al inc ltd co corp jr bros dept univ assn est no nos nr fig figs eq eqs ref refs sec sect "
    "ch chap vol vols pp ed eds art tab ver min max avg misc ave blvd rd tel ext ft oz lb lbs hr "
    "hrs yr yrs wk mo spp sp usw ibid jan feb mar apr jun jul aug sep sept oct nov dec ms rev gen "
    "col "
    "abb kap bd aufl anm jh jhd okt dez mwst ziff "
    "éd tél janv févr avr juil déc "
    "pág págs núm aprox ej uds dpto cía admón "
    "тыс млн млрд трлн руб коп долл гг вв др пр стр рис табл гл см кв корп обл мин сек шт чел "
    "экз ок им изд ред тел ст пп прим".split()
)
# Also words of English or of code, so they count only before a number, and as written.
BEFORE_NUMBER: Final = frozenset("Abs Str Std env av".split())
# These stand before a noun, which has a capital in German: only a pronoun or article ends them.
AMOUNTS: Final = frozenset("Mio Mrd Tsd Ud Uds Vd".split())
FIRST_WORD: Final = re.compile(
    r"(?:D(?:er|ie|as|ies|amit|avon|azu)|E[rs]|Eine?|Sie|Wir|I(?:ch|m|n)|El|L[ao]s?|Es|No|Yo) "
)
# With a space inside. Neither of their full stops ends a sentence.
_SPACED = "z B|z T|d h|u U|v a|i d|d R|p ex|p ej|т е|т к|т н|Z B|D h|P ex|P ej|Т е|Т к"
SPACED: Final = re.compile(rf"\b(?:{_SPACED}|u a|EE UU|c\.-à-d)\.".replace(" ", r"\.\s"))
# A town, village or island before its name, but not a year after its number.
PLACE: Final = re.compile(r"(?<!\d\s)(?<!т\.\s)(?<![\w.])[гсод]\Z")
