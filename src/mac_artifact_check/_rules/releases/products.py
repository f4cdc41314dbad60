"""Recognises an artifact, or a file in one, across versions and platforms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._model import Artifact
from mac_artifact_check._platforms import System, platform_in, without_platform

_INCIDENTAL = re.compile(
    r"v?\d+\w*|[0-9a-f]*\d[0-9a-f]{6,}|(?:alpha|beta|rc|dev|pre)\d*|snapshot|final"
)


class Product(NamedTuple):
    """What a product's artifacts share, whatever their version, classifier or platform."""

    family: str
    words: frozenset[str]


def product_of(artifact: Artifact) -> Product:
    ecosystem = ecosystem_of(artifact)
    project = artifact.project.rpartition(":")[2]  # a local jar does not know its group
    is_exact = ecosystem.installer_picks_build
    return Product(ecosystem.family, frozenset([project]) if is_exact else words(project))


def build_name(artifact: Artifact, runtime: str = "") -> str:
    """Names the Apple Silicon build of this artifact's product, for one Python if it matters."""
    return " ".join((*sorted(product_of(artifact).words), runtime))


def by_product(artifacts: Iterable[Artifact]) -> dict[Product, list[Artifact]]:
    """Checksums, source archives and the like belong to none."""
    products = defaultdict(list)
    for artifact in artifacts:
        if ecosystem_of(artifact).holds_code or artifact.targets:
            products[product_of(artifact)].append(artifact)
    return dict(products)


def pair_products(
    old: Iterable[Artifact], new: Iterable[Artifact]
) -> Iterator[tuple[list[Artifact], list[Artifact]]]:
    """Each product's artifacts in two releases.

    Where each release has one product of a family, the two are the same under any name.
    """
    before, after = by_product(old), by_product(new)
    for product, artifacts in after.items():
        if product in before:
            yield before[product], artifacts
            continue
        earlier, later = (
            [p for p in each if p.family == product.family] for each in (before, after)
        )
        if len(earlier) == len(later) == 1:
            yield before[earlier[0]], artifacts


@cache
def words(name: str) -> frozenset[str]:
    """A name without its version, hash and platform."""
    found = re.findall(r"[^\W_]+", without_platform(name).lower())
    return frozenset(word for word in found if not _INCIDENTAL.fullmatch(word))


def library_of(path: str) -> frozenset[str]:
    """The same for libfoo.1.dylib, libfoo-2.so and foo.dll."""
    stem = path.rpartition("/")[2].removeprefix("lib").partition(".")[0]
    return frozenset(word.rstrip("0123456789") for word in words(stem)) or frozenset([stem])


def natives_of(package: Package) -> dict[str, File]:
    """Its binaries for any platform, those in bundled jars too, by the name that reports show."""
    inner = ((f"{jar.origin.name}!/", jar) for jar in package.nested)
    return {
        prefix + file.name: file
        for prefix, each in (("", package), *inner)
        for file in each.files.values()
        if file.macho or file.content in (Content.ELF, Content.PE)
    }


def serves(artifact: Artifact) -> bool:
    """Whether it is a build for Apple Silicon, as opposed to one for any platform."""
    platforms = (target.platform for target in artifact.targets if target.apple_silicon)
    return bool(artifact.arm64_files) or any(map(is_mac_only, platforms))


def is_mac_only(platform: str) -> bool:
    """Whether the platform takes in no other system, unlike `any` or npm's `darwin+linux`."""
    return platform != "any" and platform_in(platform).systems <= {System.MACOS}


def is_minor_runtime(runtime: str) -> bool:
    """PyPy and the like, and the CPythons that predate Apple Silicon."""
    version = re.fullmatch(r"(?:cp|py)3(\d*)t?(-abi3)?", runtime)
    return not version or (not version[2] and runtime[:2] == "cp" and int(version[1] or 9) < 9)


def in_order(runtimes: Iterable[str]) -> list[str]:
    return sorted(set(runtimes), key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(4), name))
