"""What a file really is, and the ZIP archives of XML that most office formats are."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Collection, Mapping
from typing import Any

import anydoc
from lxml import etree

from .._errors import ConversionError
from ._formats import ending_of

MAX_UNPACKED = 1 << 30  # bytes
ENCRYPTED = "this file is encrypted; save a copy without its password"
_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")
_ZIP, _COMPOUND_FILE = b"PK", b"\xd0\xcf\x11\xe0"
_MEDIA = tuple(".png .jpg .jpeg .gif .bmp .tif .tiff .emf .wmf .mp3 .mp4 .m4a .wav .mov".split())
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)

Parts = dict[str, bytes]  # by their names in the archive
Element = Any  # of lxml


def checked_bytes(path: str) -> bytes:
    """Of a file that is what its ending says, and that is safe to unpack."""
    with open(path, "rb") as file:
        data = file.read()
    if data.startswith(_COMPOUND_FILE) and _ENCRYPTED_OFFICE in data:
        raise ConversionError(ENCRYPTED)
    if data.startswith(_ZIP):
        _check_archive(data)
    ending = ending_of(path)
    if anydoc.format_from_bytes(data) != anydoc.format_from_extension(ending):
        raise wrongly_named(data, ending)
    return data


def wrongly_named(data: bytes, ending: str) -> ConversionError:
    if found := anydoc.format_from_bytes(data):
        return ConversionError(f"this is a .{found} file, though it is named {ending}; rename it")
    return ConversionError(f"this is not a {ending} file, though it is named so")


def _check_archive(data: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
    except zipfile.BadZipFile:
        raise ConversionError("this file is damaged or cut off") from None
    # The reader stops at the size that an entry states, so a false one gains nothing.
    if (size := sum(entry.file_size for entry in entries)) > MAX_UNPACKED:
        raise ConversionError(
            f"this file unpacks to {size >> 20:,} MiB, and the limit is {MAX_UNPACKED >> 20:,}"
        )
    if any(entry.flag_bits & 1 for entry in entries):
        raise ConversionError(ENCRYPTED)


def unpacked(data: bytes, only: Collection[str] = ()) -> Parts:
    """With empty pictures and films, which have no text."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {
            name: b"" if name.lower().endswith(_MEDIA) else archive.read(name)
            for name in archive.namelist()
            if name in only or not only
        }
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise ConversionError(ENCRYPTED)
    return parts


def packed(parts: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def parsed(xml: bytes) -> Element:
    return etree.fromstring(xml, _PARSER)


def written(root: Element) -> bytes:
    return bytes(etree.tostring(root.getroottree(), encoding="utf-8", xml_declaration=True))
