"""Whether a Maven artifact keeps its Mac code in other jars, and what those are usually called."""

import re
import zipfile
import zlib
from pathlib import Path

# As LWJGL, JogAmp, libGDX, os-maven-plugin, JavaCPP, JavaFX and jffi spell them, and then
# each word for the system with each word for the processor.
USUAL_CLASSIFIERS = (
    *("natives-macos", "natives-macos-arm64", "natives-osx", "natives-macosx-universal"),
    *("natives-desktop", "native", "osx", "osx-aarch_64", "mac", "macos", "osx-universal"),
    *("macos-universal", "mac-aarch64", "mac-arm64"),
    *(
        f"{system}-{cpu}"
        for system in ("osx", "macos", "macosx", "darwin")
        for cpu in ("x86_64", "aarch64", "arm64")
    ),
)
_LOADS_NATIVE_CODE = re.compile(rb"load(?:Library|Native|System)|NativeLib|javacpp/Loader")
_MOST_BYTES = 64 << 20


def may_lack_mac_code(jar: Path) -> bool:
    """Whether a jar has no Mac library, though it has no classes or they speak of loading one.

    This spares the repository a request for each spelling when a jar is plain Java.
    """
    try:
        with zipfile.ZipFile(jar) as archive:
            members = archive.infolist()
            classes = [each for each in members if each.filename.endswith(".class")]
            if any(each.filename.endswith((".dylib", ".jnilib")) for each in members):
                return False
            classes = [each for each in classes if not each.filename.endswith("-info.class")]
            if sum(each.file_size for each in classes) > _MOST_BYTES:
                return False
            contents = (archive.open(each).read(each.file_size) for each in classes)
            return not classes or any(map(_LOADS_NATIVE_CODE.search, contents))
    except (
        zipfile.BadZipFile,
        zlib.error,
        NotImplementedError,
        RuntimeError,
        ValueError,
        EOFError,
        OSError,
    ):
        return False  # opening it will say what is wrong
