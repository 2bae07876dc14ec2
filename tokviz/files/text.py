"""The one reader of users' text files: bytes go in, and text with the same line ends comes out."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tokviz._limits import MAX_TEXT_BYTES, check_size
from tokviz.errors import InputError, brief

# The menu that corrects a wrong guess offers these.
ENCODING_TITLES = {
    "utf-8": "UTF-8",
    "cp1252": "Windows-1252 (Western)",
    "mac-roman": "Mac Roman (Western)",
    "cp850": "DOS 850 (Western)",
    "cp1250": "Windows-1250 (Central European)",
    "iso8859-2": "ISO-8859-2 (Central European)",
    "cp1257": "Windows-1257 (Baltic)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "koi8-r": "KOI8-R (Cyrillic)",
    "cp866": "DOS 866 (Cyrillic)",
    "iso8859-5": "ISO-8859-5 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "iso8859-7": "ISO-8859-7 (Greek)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1258": "Windows-1258 (Vietnamese)",
    "cp874": "Windows-874 (Thai)",
    "cp932": "Shift JIS (Japanese)",
    "euc_jis_2004": "EUC-JP (Japanese)",
    "gb18030": "GB18030 (Simplified Chinese)",
    "big5hkscs": "Big5 (Traditional Chinese)",
    "cp949": "EUC-KR (Korean)",
}

# A refusal names these formats, which people often upload by mistake.
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP or Office file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"\x1f\x8b": "a gzip archive",
    b"\x7fELF": "a program",
}
# A byte order mark announces these, and their codecs remove it.
_MARKED_ENCODINGS = ("utf-8-sig", "utf-16", "utf-32")
# Mac Roman and DOS 850 are left out, as English with curly quotes is often taken for them.
_DETECTED_ENCODINGS = {
    *ENCODING_TITLES,
    *_MARKED_ENCODINGS,
    *("ascii", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
} - {"mac-roman", "cp850"}
# These are the control characters other than tabs, line ends, form feeds and terminal escapes.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAMPLE_BYTES = 8192


@dataclass(frozen=True)
class TextFile:
    text: str
    encoding: str
    guessed: bool = False


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        check_size(path.stat().st_size, limit, brief(path.name))
        with path.open("rb") as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {brief(path)}: {error.strerror}.") from error
    check_size(len(content), limit, brief(path.name))
    return content


def decode_text(
    content: bytes, name: str, encoding: str | None = None, limit: int = MAX_TEXT_BYTES
) -> TextFile:
    """Decode a file's bytes, in the given `encoding` or the one that they appear to have."""
    name = brief(name)
    check_size(len(content), limit, name)
    codec = encoding or _detected_encoding(content, name)
    try:
        text = content.decode(codec)
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is not valid {codec.upper()} at byte {error.start:,} "
            f"(0x{content[error.start]:02X}). Mend it there, or save it again as UTF-8."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{brief(codec)} is not a known text encoding.") from error
    if codec in _MARKED_ENCODINGS:
        return TextFile(text, codec)
    is_plain_ascii = text.isascii() and len(text) == len(content)
    is_certain = bool(encoding) or codec == "utf-8" or is_plain_ascii
    return TextFile(text.removeprefix("\ufeff"), codec, guessed=not is_certain)


def _detected_encoding(content: bytes, name: str) -> str:
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            raise InputError(f"{name} is a binary file ({kind}). Save it as plain text first.")
    import chardet

    found = chardet.detect(
        content,
        include_encodings=_DETECTED_ENCODINGS,
        prefer_superset=True,
        max_bytes=len(content) + 1,  # The first accent may come at the very end.
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    # Decoding it as UTF-8 locates the damage. Any other encoding would garble every accent.
    if found in ENCODING_TITLES and found != "utf-8" and _is_damaged_utf8(content):
        return "utf-8"
    # chardet can take a binary file's zeros for UTF-16, which never has three in a row.
    if found and not (found.startswith("utf-16-") and b"\0\0\0" in content):
        return found
    # chardet calls ASCII binary at 1% of control characters, and a coloured log has more.
    sample = content[:_SAMPLE_BYTES]
    if content.isascii() and len(_CONTROL.findall(sample)) < max(8, len(sample) // 4):
        return "utf-8"
    raise InputError(f"{name} is a binary file, not text. Save it as plain text (UTF-8) first.")


def _is_damaged_utf8(content: bytes) -> bool:
    """In a legacy encoding, few of the bytes outside ASCII form UTF-8 characters by chance."""
    with suppress(UnicodeDecodeError):  # Some programs write half of an emoji as a character.
        content.decode(errors="surrogatepass")
        return True
    readable = content.decode(errors="ignore")
    stray = len(content) - len(readable.encode())
    well_formed = len(readable.encode()) - len(readable.encode("ascii", "ignore"))
    return well_formed > 2 * stray
