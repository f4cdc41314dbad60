"""What a wheel's file name claims."""

import re
from collections.abc import Iterable

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.package import Claims
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import names_arm64, names_mac, names_universal
from mac_artifact_check._versions import FIRST_ARM64, MacOS

_MAC_TAG = re.compile(r"macosx_(\d{1,3})_(\d{1,3})_(arm64|universal2)")


def claims_in_name(name: str) -> Claims:
    try:
        project, version, _, tags = parse_wheel_filename(name[:-4] + name[-4:].lower())
    except (InvalidWheelFilename, ValueError) as error:
        raise UnreadableError(f"no installer accepts its name: {error}") from None
    minimums = [minimum for tag in tags if (minimum := _minimum(tag))]
    meant = sorted((tag for tag in tags if _meant_for_arm64(tag.platform)), key=str)
    targets = {
        Target(_runtime(tag), tag.platform, tag.platform == "any" or bool(_minimum(tag)))
        for tag in tags
    }
    bad_tag, right_tag = _explain(meant[0], tags) if meant and not minimums else ("", "")
    return Claims(
        project,
        str(version),
        tuple(sorted(targets)),
        min_macos=min(minimums, default=None),
        arm64=bool(meant),
        universal=any(tag.platform.endswith("universal2") for tag in meant),
        bad_tag=bad_tag,
        right_tag=right_tag,
    )


def runtimes(targets: Iterable[Target]) -> set[str]:
    return {target.runtime for target in targets}


def installs_on(built_for: str, runtime: str) -> bool:
    """Whether a wheel built for one Target.runtime installs on the Python that another needs."""
    if built_for == runtime or built_for.startswith("py3"):
        return True
    built = re.fullmatch(r"cp3(\d+)(-abi3)?", built_for)
    wanted = re.fullmatch(r"(?:cp|py)3(\d*)(-abi3)?", runtime)
    if not built or not wanted:
        return False
    if wanted[2] or runtime.startswith("py"):  # open-ended, so some Python takes both
        return True
    return bool(built[2]) and int(built[1]) <= int(wanted[1] or 0)


def _runtime(tag: Tag) -> str:
    if tag.abi.startswith("abi3"):
        return f"{tag.interpreter}-abi3"
    return tag.interpreter + ("t" if re.fullmatch(r"cp\d+t", tag.abi) else "")


def _meant_for_arm64(platform: str) -> bool:
    return names_mac(platform) and (names_arm64(platform) or "universal2" in platform)


def _abi_fits(tag: Tag) -> bool:
    """CPython 3.8 and later answer to no ABI tag but their own."""
    if not re.fullmatch(r"cp3(?:[89]|\d\d)", tag.interpreter):
        return True
    return bool(re.fullmatch(rf"none|abi3t?|{tag.interpreter}t?d?", tag.abi))


def _minimum(tag: Tag) -> MacOS | None:
    """The oldest macOS whose installers pick this tag on Apple Silicon, if any does."""
    if not (match := _MAC_TAG.fullmatch(tag.platform)) or not _abi_fits(tag):
        return None
    version = MacOS(int(match[1]), int(match[2]))
    if version >= FIRST_ARM64:
        return None if version.minor else version
    return FIRST_ARM64 if match[3] == "universal2" and (10, 4) <= version <= (10, 16) else None


def _explain(tag: Tag, tags: Iterable[Tag]) -> tuple[str, str]:
    """Why no installer picks the tag, and the nearest one that they do."""
    numbers = re.search(r"_(\d\d)(?:_|$)", tag.platform)
    major = max(int(numbers[1]) if numbers else 0, FIRST_ARM64.major)
    cpu = "universal2" if names_universal(tag.platform) else "arm64"
    abi = tag.abi if _abi_fits(tag) else tag.interpreter
    platform = tag.platform if _minimum(Tag("py3", "none", tag.platform)) else None
    others = {each.platform for each in tags if not _meant_for_arm64(each.platform)}
    platforms = sorted({platform or f"macosx_{major}_0_{cpu}", *others})
    right = f"{tag.interpreter}-{abi}-{'.'.join(platforms)}"
    if abi != tag.abi:
        return f"no Python is both {tag.interpreter} and {tag.abi}", right
    known = (
        "macosx_N_0_arm64 and macosx_N_0_universal2 from N = 11, and universal2 from 10_4 to 10_16"
    )
    return f"its tag is {tag.platform}, and installers look only for {known}", right
