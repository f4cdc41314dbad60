"""What there is to import in a wheel."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.cpython.code import PythonCode
from mac_artifact_check._loaders.cpython.results import Reach
from mac_artifact_check._loaders.cpython.sources import module_name
from mac_artifact_check._loaders.plan import Plan, Role, Usage
from mac_artifact_check._loaders.tree import Tree
from mac_artifact_check._runtime.host import RuntimeHost
from mac_artifact_check._runtime.observation import Step

_SCHEME = re.compile(r"^[^/]+\.data/(?:purelib|platlib)/")
_EXTENSION = re.compile(r"[^./]+(?:\.(?:abi3|cpython|pypy)[^./]*)?\.so")
_STRAYS = re.compile(r"tests?|testing|docs?|examples?|benchmarks?|scripts|setup|conftest|__\w+__")
_TEST_PART = re.compile(r"(?:^|[._])(?:tests?|testing)(?:$|[._])")
_SITE = "lib/python3.x/site-packages/"
_CHUNK_BYTES = 1 << 20


def import_steps(package: Package, plan: Plan | None, host: RuntimeHost) -> list[Step]:
    """The top-level packages and modules, then the extension modules inside them."""
    names = {file.member: file.name for file in package.files.values()}
    planned = _planned(plan) if plan else {}
    modules: dict[str, Step] = {}
    packages: dict[str, Step] = {}
    with zipfile.ZipFile(package.origin.path) as wheel:
        for member, parts, leaf in _importable(wheel):
            stem, path = leaf.partition(".")[0], names.get(member, "/".join([*parts, leaf]))
            if stem == "__init__" and parts and leaf.endswith((".py", ".so")):
                packages[".".join(parts)] = Step("import", ".".join(parts), path, main=True)
            elif (not parts and leaf == f"{stem}.py") or (
                _EXTENSION.fullmatch(leaf)
                and (
                    planned[member]
                    if member in planned
                    else _is_extension(wheel, member, stem, host)
                )
            ):
                name = ".".join([*parts, stem])
                is_test = bool(parts and _TEST_PART.search(name))
                modules[name] = Step("import", name, path, optional=is_test, main=not parts)
    # A namespace folder has no __init__, so its packages count as top-level.
    tops = {
        name: s for name, s in packages.items() if not any(p in packages for p in parents(name))
    }
    project = re.sub(r"[-.]", "_", package.origin.name.partition("-")[0]).lower()
    wanted = [
        step
        for name, step in {**modules, **tops}.items()
        if name == project or not _STRAYS.fullmatch(name.partition(".")[0])
    ]
    return sorted(wanted, key=lambda step: (not step.main, step.target))


def _planned(plan: Plan) -> dict[str, bool]:
    """For each extension module that the plan knows, whether it is one for this Mac."""
    return {
        entry.file.member: bool(entry.file.arm64) or plan.usage(entry) is not Usage.FOREIGN
        for entry in plan.entries
        if entry.role is Role.MODULE
    }


def is_guarded(package: Package, module: str) -> bool:
    """Whether the wheel's source imports the module, but only in ways that may fail."""
    with zipfile.ZipFile(package.origin.path) as wheel:
        names = {_SCHEME.sub("", info.filename): info for info in wheel.infolist()}
        files = [File(_SITE + name, name, i.filename, i.file_size) for name, i in names.items()]
        installed = replace(package, files={f.path: f for f in files}, read_member=wheel.read)
        code = PythonCode(Plan(installed, Tree(files), ()), installed, ())
        builds = (f for f in files if f.name.endswith(".so") and module_name(f.name) == module)
        return any(Reach.UNSEEN < code.reach(f, is_module=True) < Reach.MODULE for f in builds)


def parents(module: str) -> list[str]:
    return [module[: dot.start()] for dot in re.finditer(r"\.", module)]


def _importable(wheel: zipfile.ZipFile) -> Iterator[tuple[str, list[str], str]]:
    for member in wheel.namelist():
        *parts, leaf = _SCHEME.sub("", member).split("/")
        if all(part.isidentifier() for part in (*parts, leaf.partition(".")[0])):
            yield member, parts, leaf


def _is_extension(wheel: zipfile.ZipFile, member: str, stem: str, host: RuntimeHost) -> bool:
    """A support library may have an extension's suffix, but lacks its entry function."""
    entries = [f"{prefix}_{stem}\0".encode() for prefix in ("PyInit", "PyModExport")]
    with wheel.open(member) as file:
        window = file.read(_CHUNK_BYTES)
        if not host.is_own_binary(window):
            return False
        while not any(entry in window for entry in entries):
            if not (chunk := file.read(_CHUNK_BYTES)):
                return False
            window = window[-len(entries[-1]) :] + chunk
    return True
