"""Opens the zipped app that a zip or a disk image only wraps."""

from collections.abc import Sequence
from posixpath import dirname

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.members import in_app
from mac_artifact_check._formats.package import NATIVE, Content, File, Origin
from mac_artifact_check._formats.unsupported import UnsupportedError
from mac_artifact_check._formats.zip import member_names, read_zip
from mac_artifact_check._platforms import names_other_platform


def wrapped_zips(files: Sequence[File]) -> list[File]:
    """Return the zips at the top of an archive that has no code of its own to use them."""
    zips = [file for file in files if file.content is Content.ZIP]
    if not zips or any(each.content in NATIVE for each in files):
        return []
    if not all(each.path.lower().endswith(".zip") for each in zips):
        return []
    top = min((dirname(file.path) for file in files), key=len)
    at_top = (each for each in zips if dirname(each.path) == top and not in_app(each.path))
    return [each for each in at_top if not names_other_platform(each.path)]


def read_zipped_app(archive: Extent, context: Context) -> Contents:
    try:
        # A zip that is only listed does not count towards the artifact's limits.
        names = member_names(archive.path, context._replace(artifact_tally=None).counting())
    except UnreadableError as error:
        raise UnsupportedError(str(error)) from None
    if not any(".app/Contents/" in name for name in names):
        raise UnsupportedError("it holds no app. Unpack it and check it too")
    return read_zip(Origin(archive.path, "app.zip"), context)
