"""The clean machines on which a loader is evaluated."""

from typing import NamedTuple

from mac_artifact_check._formats.package import Content, File

TEMPORARY = "/tmp"
JAR = "/lib/app.jar"  # where every jar of the class path is taken to lie
HOME = "/home/user"
JAVA_RELEASE = 21
_PROPERTIES = {
    "file.encoding": "UTF-8",
    "file.separator": "/",
    "java.class.path": JAR,
    "java.class.version": f"{JAVA_RELEASE + 44}.0",
    "java.home": "/jdk",
    "java.io.tmpdir": TEMPORARY,
    "java.library.path": "/usr/lib/java",
    "java.runtime.name": "OpenJDK Runtime Environment",
    "java.runtime.version": f"{JAVA_RELEASE}.0.1+12",
    "java.specification.name": "Java Platform API Specification",
    "java.specification.vendor": "Oracle Corporation",
    "java.specification.version": str(JAVA_RELEASE),
    "java.vendor": "Eclipse Adoptium",
    "java.version": f"{JAVA_RELEASE}.0.1",
    "java.vm.info": "mixed mode",
    "java.vm.name": "OpenJDK 64-Bit Server VM",
    "java.vm.specification.name": "Java Virtual Machine Specification",
    "java.vm.specification.vendor": "Oracle Corporation",
    "java.vm.specification.version": str(JAVA_RELEASE),
    "java.vm.vendor": "Eclipse Adoptium",
    "java.vm.version": f"{JAVA_RELEASE}.0.1+12",
    "line.separator": "\n",
    "native.encoding": "UTF-8",
    "path.separator": ":",
    "sun.arch.data.model": "64",
    "sun.boot.library.path": "/jdk/lib",
    "sun.cpu.endian": "little",
    "sun.jnu.encoding": "UTF-8",
    "user.country": "US",
    "user.dir": HOME,
    "user.home": HOME,
    "user.language": "en",
    "user.name": "user",
}


class JvmHost(NamedTuple):
    label: str
    os_name: str
    os_arch: str
    os_version: str
    machine: str  # as `uname -m` says it

    @property
    def is_mac(self) -> bool:
        return self.os_name == "Mac OS X"

    @property
    def properties(self) -> dict[str, str]:
        os = {"os.name": self.os_name, "os.arch": self.os_arch, "os.version": self.os_version}
        return _PROPERTIES | os

    def library_name(self, name: str) -> str:
        return f"lib{name}.{'dylib' if self.is_mac else 'so'}"

    def can_load(self, file: File) -> bool:
        if file.content is not (Content.MACHO if self.is_mac else Content.ELF):
            return False
        if file.macho is None or not file.macho.architectures:  # listed by name, or damaged
            return True
        return any(name.startswith(self.machine) for name in file.macho.architectures)


APPLE_SILICON = JvmHost("Apple Silicon", "Mac OS X", "aarch64", "15.4", "arm64")
INTEL_MAC = JvmHost("an Intel Mac", "Mac OS X", "x86_64", "15.4", "x86_64")
WINDOWS = JvmHost("Windows", "Windows 11", "amd64", "10.0", "x86_64")
LINUX = JvmHost("Linux", "Linux", "amd64", "6.8.0", "x86_64")
