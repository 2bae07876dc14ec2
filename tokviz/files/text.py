"""The one reader of users' text files. Line ends are never changed."""

import codecs
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tokviz._limits import MAX_TEXT_BYTES, check_size
from tokviz.errors import InputError, brief

LEGACY_ENCODINGS = {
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

# UTF-32 first: its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
]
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
# Tabs, line ends, form feeds and terminal colour codes are at home in text.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAMPLE_BYTES = 8192
# Below this, chardet has too little text to go on, and the commonest encoding is the best bet.
_WEAK_CONFIDENCE = 0.1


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
    if encoding is None:
        for signature, kind in _SIGNATURES.items():
            if content.startswith(signature):
                raise InputError(f"{name} is a binary file ({kind}). Save it as plain text first.")
        marked = (codec for mark, codec in _BYTE_ORDER_MARKS if content.startswith(mark))
        encoding = next(marked, None) or _unmarked_utf16(content[:_SAMPLE_BYTES])
    if encoding:
        return TextFile(_decode(content, name, encoding), encoding)
    with suppress(UnicodeDecodeError):  # The usual case, without the copies below.
        if not _is_binary(content[:_SAMPLE_BYTES], is_utf8=True):
            return TextFile(content.decode(), "utf-8")
    lenient = content.decode("utf-8", "surrogateescape")
    stray = len(content) - len(lenient.encode("utf-8", "ignore"))
    if _is_binary(content[:_SAMPLE_BYTES], is_utf8=not stray):
        raise InputError(f"{name} is a binary file, not text. Save it as plain text first.")
    # Damaged UTF-8 is refused: read as a legacy encoding, every accent would be miscounted.
    well_formed = len(content) - stray - len(lenient.encode("ascii", "ignore"))
    if well_formed > 2 * stray or _has_encoded_surrogate(content):
        return TextFile(_decode(content, name, "utf-8"), "utf-8")
    encoding = _guess_legacy(content, name)
    return TextFile(_decode(content, name, encoding), encoding, guessed=True)


def _decode(content: bytes, name: str, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is not valid {encoding.upper()} at byte {error.start:,} "
            f"(0x{content[error.start]:02X}). Mend it there, or save it again as UTF-8."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{brief(encoding)} is not a known text encoding.") from error
    # Python's "utf-16" and "utf-32" have taken the mark already.
    return text if encoding in ("utf-16", "utf-32") else text.removeprefix("\ufeff")


def _is_binary(sample: bytes, *, is_utf8: bool) -> bool:
    controls = len(_CONTROL.findall(sample))
    if is_utf8:  # A few NULs in valid UTF-8 are characters that someone wants counted.
        return controls >= 8 and controls > len(sample) // 4
    return b"\0" in sample or controls > max(1, len(sample) // 50)


def _has_encoded_surrogate(content: bytes) -> bool:
    try:
        content.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return False
    return True


def _unmarked_utf16(sample: bytes) -> str | None:
    """UTF-16 without a mark: its spaces and line ends put NULs on one side of each pair."""
    if len(sample) % 2 or len(_CONTROL.findall(sample)) < 2:
        return None
    for encoding in ("utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(sample)
        except UnicodeDecodeError:
            continue
        odd = sum(unicodedata.category(c) in ("Cc", "Cn", "Co") and not c.isspace() for c in text)
        if not odd and (text.isascii() or " " in text or "\n" in text):
            return encoding
    return None


def _guess_legacy(content: bytes, name: str) -> str:
    import chardet

    # From the first line that is not ASCII, which may lie far into the file.
    first = re.search(rb"[\x80-\xff]", content)
    start = content.rfind(b"\n", 0, first.start()) + 1 if first else 0
    guesses = chardet.detect_all(
        content[start:],
        ignore_threshold=True,
        compat_names=False,
        include_encodings=LEGACY_ENCODINGS,
    )
    ranked = [guess["encoding"] for guess in guesses if guess["encoding"]]
    if guesses[0]["confidence"] < _WEAK_CONFIDENCE and _reads_as_western(content[start:]):
        ranked.insert(0, "cp1252")
    for encoding in ranked:
        try:
            content.decode(encoding)
        except UnicodeDecodeError:
            continue
        return codecs.lookup(encoding).name
    raise InputError(f"{name} is a binary file, or text in an unknown encoding. Save it as UTF-8.")


def _reads_as_western(content: bytes) -> bool:
    """Western text has few accents in a row, and no capitals or symbols inside a word."""
    return not re.search(
        rb"[\x80-\xff]{3}|[a-z][\x8a\x8c\x8e\xc0-\xde]|[A-Za-z][\x80-\x91\x98-\x9f\xa1-\xbf][a-z]",
        content[:_SAMPLE_BYTES],
    )
