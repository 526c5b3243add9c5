"""The titles of tables of contents and of indexes, in some 25 languages."""

from __future__ import annotations

import re
from enum import Enum
from typing import Final

from .lines import Line

# A longer title starts no list of contents.
_MAX_TITLE: Final = 48  # characters


class Listing(Enum):
    CONTENTS = "contents"  # its title can mean nothing else
    MAYBE_CONTENTS = "maybe contents"  # or those of a box
    INDEX = "index"  # or a measure, so its entries must show it


_LISTED: Final = (
    "(?:contents|figures|tables|illustrations|listings|algorithms|equations|examples|plates|maps"
    "|charts|boxes|exhibits|appendices)"
)
_CONTENTS: Final = (
    f"(?:brief|detailed|short) (?:table of )?contents|table of contents?|toc"
    f"|(?:list|table|index) of {_LISTED}(?: (?:and|&) {_LISTED})?"
    "|(?:inhalts|abbildungs|tabellen)verzeichnis|inhaltsübersicht"
    "|(?:table|liste) des (?:matières|figures|tableaux|illustrations)|sommaire"
    "|(?:[ií]ndice|lista|tabla) de (?:contenidos?|figuras|tablas|tabelas|cuadros)|[ií]ndice general"
    "|sum[aá]rio|sommario|elenco delle (?:figure|tabelle)|inhoudsopgave|innehållsförteckning"
    "|indholdsfortegnelse|innholdsfortegnelse|sisällysluettelo|spis (?:treści|rysunków|tabel)"
    "|cuprins|tartalomjegyzék|оглавление|список (?:рисунков|таблиц|иллюстраций)"
    "|daftar (?:isi|gambar|tabel)|mục lục|สารบัญ|विषय.?सूची|(?:جدول|فهرس) المحتويات|תוכן ה?עניינים"
    "|(?:图|表|插图|表格|圖) ?目 ?[录錄次]|目 ?次|목 ?차"
)
_MAYBE_CONTENTS: Final = (
    "contents?|figures|tables|illustrations|inhalt|[ií]ndice|contenidos?|conteúdo|inhoud|innehåll"
    "|indhold|innhold|sisällys|obsah|tartalom|içindekiler|содержание|зміст|περιεχόμενα|المحتويات"
    "|תוכן|目 ?[录錄]|차 ?례"
)
_INDEXED: Final = (
    "(?:general|alphabetical|subject|author|name|topic|term|concept|keyword|symbol|function|data"
    "|variable|command|option|type|module|class|macro|program|key)s?"
)
_INDEXES: Final = (
    f"(?:{_INDEXED},? (?:and )?){{0,4}}index(?:es)?|index of {_INDEXED}"
    "|(?:stichwort|sach)(?:verzeichnis|register)"
    "|[ií]ndice (?:alfab[eé]tico|anal[ií]tico|remissivo)|(?:предметный |алфавитный )?указатель"
    "|skorowidz|rejstřík|dizin|الفهرس|索 ?引|찾아보기|색 ?인"
)
_TITLE: Final = re.compile(
    r"(?:[\dA-Z][\d.]* )?"
    rf"(?:(?P<CONTENTS>{_CONTENTS})|(?P<MAYBE_CONTENTS>{_MAYBE_CONTENTS})|(?P<INDEX>{_INDEXES}))"
    r":?(?: \(?(?:continued|cont\.?)\)?)?",
    re.I,
)
_ASCII_STEMS: Final = re.compile(  # one is in each title, and they are far quicker to rule out
    "con|toc|ind|list|tab|fig|illu|inh|verz|som|sum|elen|inn|sis|spis|obs|cup|tart|daf|reg|skor|diz"
)


def listing_titled(line: Line) -> Listing | None:
    bare = line.bare
    if not 1 < len(bare) <= _MAX_TITLE or line.is_fixed or bare[0] == "|":
        return None
    if bare.isascii() and not _ASCII_STEMS.search(bare.lower()):
        return None
    found = _TITLE.fullmatch(line.words)
    return Listing[found.lastgroup] if found and found.lastgroup else None
