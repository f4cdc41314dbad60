"""What each kind of damage to a seal is called, by us and by codesign, and how to mend it."""

from typing import NamedTuple

from mac_artifact_check._loaders.apps.breaks import Damage

_DITTO = "`ditto -c -k --sequesterRsrc --keepParent`"
_KEEP_LINKS = f"To keep the links, pack the app with {_DITTO}, with `zip -y` or in a dmg."
_SEALED_RESOURCE = "a sealed resource is missing or invalid"


class DamageWords(NamedTuple):
    what: str  # `{files}` are the paths inside the app
    codesign_says: str
    first_step: str = ""
    is_invalid: bool = True  # macOS calls the app damaged, as opposed to only refusing it
    needs_signing: bool = True  # mending it takes a new signature, and not only better packing
    verdict: str = "has a broken signature"


WORDS = {
    Damage.UNSEALED: DamageWords(
        "the program in {files} is signed, but the bundle around the program never was",
        "code has no resources but signature indicates they must be present",
        "The linker signs every arm64 program, and macOS then expects the whole app to be signed.",
    ),
    Damage.SEAL_CHANGED: DamageWords(
        "{files}, its list of signed files, is missing or was changed", "invalid resource directory"
    ),
    Damage.INFO_CHANGED: DamageWords("{files} changed after signing", "invalid Info.plist"),
    Damage.CODE_CHANGED: DamageWords(
        "the signature of {files} does not match its contents",
        "invalid signature (code or signature have been modified)",
    ),
    Damage.ADDED: DamageWords("something was added after signing: {files}", _SEALED_RESOURCE),
    Damage.CHANGED: DamageWords("{files} changed after signing", _SEALED_RESOURCE),
    Damage.MISSING: DamageWords("something was removed after signing: {files}", _SEALED_RESOURCE),
    Damage.NESTED_REPLACED: DamageWords(
        "the code in {files} was replaced or signed again after the app was signed",
        "nested code is modified or invalid",
    ),
    Damage.NESTED_UNSIGNED: DamageWords(
        "the code in {files} has lost its signature", "code object is not signed at all"
    ),
    Damage.ATTRIBUTES_LOST: DamageWords(
        "the signature of {files} was kept in extended attributes, which the archive dropped",
        "code object is not signed at all",
        "Move scripts and data to Contents/Resources, or pack the app with `ditto` or in a dmg.",
    ),
    Damage.LINKS_DROPPED: DamageWords(
        "the symbolic links in {files} were dropped",
        "bundle format unrecognized, invalid, or unsuitable",
        _KEEP_LINKS,
        needs_signing=False,
    ),
    Damage.LINKS_COPIED: DamageWords(
        "the symbolic links in {files} were turned into copies",
        "bundle format is ambiguous (could be app or framework)",
        _KEEP_LINKS,
        is_invalid=False,
        needs_signing=False,
    ),
    Damage.LINK_REPLACED: DamageWords(
        "symbolic links were turned into copies: {files}",
        _SEALED_RESOURCE,
        _KEEP_LINKS,
        needs_signing=False,
    ),
    Damage.PARTLY_SIGNED: DamageWords(
        "only some of the architectures in {files} are signed",
        "code object is not signed at all",
        is_invalid=False,
    ),
    Damage.PARTLY_LINKER_SIGNED: DamageWords(
        "the bundle was never signed, and only some of the architectures in {files} are",
        "code object is not signed at all",
        is_invalid=False,
    ),
    Damage.STRAY_IN_BUNDLE: DamageWords(
        "macOS allows no file at {files}",
        "unsealed contents present in the bundle root",
        "Keep every file under Contents, and nothing of your own in _CodeSignature.",
        is_invalid=False,
    ),
    Damage.STRAY_IN_FRAMEWORK: DamageWords(
        "macOS allows no file at {files}",
        "unsealed contents present in the root directory of an embedded framework",
        "A framework's top folder may hold only Versions, and links into Versions/Current.",
        is_invalid=False,
    ),
    Damage.BAD_LINK: DamageWords(
        "a symbolic link leads nowhere, or out of the signed files: {files}",
        "invalid destination for symbolic link in bundle",
        "Remove each such link, or make it a relative link to a file in the app.",
        is_invalid=False,
    ),
    Damage.LINKED_PART: DamageWords(
        "the main executable or Info.plist of {files} is a symbolic link",
        "the main executable or Info.plist must be a regular file (no symlinks, etc.)",
        "Replace the link with the file itself.",
        is_invalid=False,
    ),
    Damage.TRAILING_BYTES: DamageWords(
        "data was appended to {files}",
        "main executable failed strict validation",
        "Keep that data in a file of its own under Contents/Resources.",
        is_invalid=False,
    ),
    Damage.OBSOLETE: DamageWords(
        "{files} is in an old format, or leaves out files by rules of its own",
        "resource envelope is obsolete",
        "Sign without `--resource-rules`.",
        is_invalid=False,
    ),
    Damage.INLINE_ATTRIBUTES: DamageWords(
        "the zip has `._` files, which `unzip` leaves beside {files}",
        _SEALED_RESOURCE,
        f"Pack the app with {_DITTO}.",
        needs_signing=False,
        verdict="has a signature that `unzip` breaks",
    ),
}
