"""Says how likely macOS is to have a symbol that names no library and that no package defines."""

import re
from enum import Enum, auto

from mac_artifact_check._macos import symbols as system

_CXX_RUNTIME = ("___cxa_", "__Unwind_", "___gxx_personality")
_APPLE_NAME = re.compile(
    r"_(?:objc_|OBJC_|vImage|vDSP_|_{0,2}k?(?:CF|NS|CG|CPS)[A-Z][A-Za-z0-9]*$"
    r"|k?(?:FS|CT|CM|CV|IO|LS|SC|Sec|AE|AV|VT|MTL)[A-Z][a-z])"
)
# Node, the JVM and most builds of Python (but not conda's) link CoreFoundation themselves.
_CORE_FOUNDATION_NAME = re.compile(r"_{1,3}k?CF[A-Z]")
_FRAMEWORK_STYLE_NAME = re.compile(r"_[a-z]{0,2}[A-Z]")
_BLAS_NAME = re.compile(r"_(?:cblas_|[sdczi][a-z0-9]{2,7}_?(?:\$|$)(?<=[_$]))")
# Frameworks load one another, but these bring in little else.
_PLAIN_FRAMEWORK = re.compile(r"/(?:CoreFoundation|Security|SystemConfiguration|IOKit)$")
# Frameworks that load many others, each with the names that those others export.
_BROUGHT_IN = (
    (
        re.compile(r"/(?:AVFoundation|AudioUnit|CoreMedia|(?:Audio|Media|Video)Toolbox)$"),
        re.compile(r"_k?(?:Audio|ExtAudioFile|AUGraph)[A-Z]"),
    ),
    (
        re.compile(r"/(?:AppKit|Cocoa|WebKit)$"),
        re.compile(r"_k?(?:Audio|AX|CA|CI|ColorSync|DA|MD|TIS|UT)[A-Z]"),
    ),
)
_LOADED_BY_FRAMEWORKS = ("libz.1", "libbz2.1.0", "libiconv.2", "libxml2.2", "libsqlite3")
_FULLY_KNOWN = ("/usr/lib/libSystem", "/usr/lib/libc++", "/usr/lib/libobjc")


class Chance(Enum):
    NONE = auto()
    SOME = auto()  # a framework, or the host, may bring it in
    GOOD = auto()  # only Apple's frameworks use such names
    SURE = auto()


def system_chance(
    name: str, linked: set[str], nearby: set[str], *, linker_saw: bool, has_host: bool
) -> Chance:
    """How likely it is that macOS has the symbol.

    `linked` holds the system libraries in this load, and `nearby` those in the package's other
    loads. `linker_saw` says that the linker may have found the name in one of them. `has_host`
    says that a program such as Python opens the file.
    """
    if system.exported_by_system(name) or name == "dyld_stub_binder":
        return Chance.SURE
    if name.startswith(_CXX_RUNTIME) and any("/libc++" in path for path in linked):
        return Chance.SURE
    if any(_exports(path, name) for path in nearby):
        return Chance.SURE
    if has_host and _CORE_FOUNDATION_NAME.match(name):
        return Chance.GOOD
    if _APPLE_NAME.match(name):
        return Chance.GOOD if any(".framework/" in path for path in nearby) else Chance.SOME
    if any(names.match(name) and any(map(loader.search, linked)) for loader, names in _BROUGHT_IN):
        return Chance.GOOD
    frameworks = [p for p in linked if ".framework/" in p and not _PLAIN_FRAMEWORK.search(p)]
    if frameworks and (
        _FRAMEWORK_STYLE_NAME.match(name)
        or any(system.exported_by(f"/usr/lib/{each}.dylib", name) for each in _LOADED_BY_FRAMEWORKS)
    ):
        return Chance.SOME
    opaque = frameworks or any(
        path.startswith("/usr/lib/") and not path.startswith(_FULLY_KNOWN) for path in linked
    )
    return Chance.SOME if linker_saw and opaque else Chance.NONE


def _exports(library: str, name: str) -> bool:
    if "/Accelerate.framework/" in library:
        return bool(_BLAS_NAME.match(name))
    return not library.startswith(_FULLY_KNOWN) and bool(system.exported_by(library, name))
