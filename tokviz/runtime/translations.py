"""The upload of a user's translations: files go in, and one parallel text comes out."""

from collections.abc import Sequence

from tokviz._limits import MAX_TRANSLATION_BYTES
from tokviz._wording import plural
from tokviz.files.bundles import File, short_name
from tokviz.runtime.uploads import Upload, UploadKind
from tokviz.translations.own_text import from_files
from tokviz.translations.parallel import Parallel


def _read_upload(files: Sequence[File], encoding: str | None) -> Upload[Parallel]:
    text, is_guessed = from_files(files, encoding)
    title = short_name(files[0]) if len(files) == 1 else f"your {plural(len(files), 'file')}"
    return Upload(title, text, text.size, is_guessed)


TRANSLATIONS = UploadKind(
    "translations",
    MAX_TRANSLATION_BYTES,
    _read_upload,
    "The uploaded translations have expired: {rule}. Upload them again.",
)
