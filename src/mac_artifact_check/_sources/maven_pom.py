"""What a POM, or Gradle's module file beside it, says of classifiers and dependencies."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

_NAME = re.compile(r"\w[\w.+~-]{0,200}")
_PLACEHOLDER = re.compile(r"\$\{([^}]{1,100})\}")
_MOST_PARENTS = 6
_MOST_EXPANSIONS = 4  # a property may be made of others


class MavenDependency(NamedTuple):
    group: str
    artifact: str
    version: str  # empty if it is a range, or is set somewhere that was not read
    classifier: str = ""


ReadPom = Callable[[MavenDependency], bytes | None]


def text_in(element: ElementTree.Element, path: str) -> str:
    return element.findtext("/".join(f"{{*}}{name}" for name in path.split("/")), "").strip()


def dependencies(
    pom: bytes, read_pom: ReadPom, *, passed_on: bool = False
) -> list[MavenDependency]:
    """Return the jars that a POM needs at run time. Its parents supply properties and versions.

    With `passed_on`, return only the dependencies that its users get with it.
    """
    chain = [ElementTree.fromstring(pom)]
    while len(chain) <= _MOST_PARENTS and (parent := chain[-1].find("{*}parent")) is not None:
        named = _dependency(parent, {})
        if not (all(named[:3]) and (body := read_pom(named))):
            break
        chain.append(ElementTree.fromstring(body))
    properties = _properties(chain)
    managed = {
        _dependency(element, properties)[:2]: element
        for project in reversed(chain)
        for element in project.iterfind("{*}dependencyManagement/{*}dependencies/{*}dependency")
    }
    needed = []
    for element in (e for each in chain for e in each.iterfind("{*}dependencies/{*}dependency")):
        own = _dependency(element, properties)
        defaults = managed.get(own[:2], element)
        if own.group and own.artifact and _counts(element, defaults, passed_on=passed_on):
            version = own.version or _dependency(defaults, properties).version
            needed.append(own._replace(version=version))
    return needed


def _counts(
    element: ElementTree.Element, defaults: ElementTree.Element, *, passed_on: bool
) -> bool:
    scope, kind = text_in(element, "scope"), text_in(element, "type")
    if passed_on:
        scope = scope or text_in(defaults, "scope")
        return scope in ("", "compile", "runtime") and text_in(element, "optional") != "true"
    return scope in ("", "compile", "runtime", "provided") and kind in ("", "jar", "bundle")


def _properties(chain: list[ElementTree.Element]) -> dict[str, str]:
    properties = {
        element.tag.rpartition("}")[2]: (element.text or "").strip()
        for project in reversed(chain)
        for element in project.iterfind("{*}properties/*")
    }
    for name in ("groupId", "artifactId", "version"):
        inherited = properties[f"project.parent.{name}"] = text_in(chain[0], f"parent/{name}")
        properties[f"project.{name}"] = text_in(chain[0], name) or inherited
    return properties


def _dependency(element: ElementTree.Element, properties: dict[str, str]) -> MavenDependency:
    def value(name: str) -> str:
        text = text_in(element, name)
        for _ in range(_MOST_EXPANSIONS):
            text = _PLACEHOLDER.sub(lambda found: properties.get(found[1], "?")[:200], text[:200])
        return text if _NAME.fullmatch(text) else ""

    return MavenDependency(*map(value, ("groupId", "artifactId", "version", "classifier")))


def classifiers_in_pom(pom: bytes) -> Iterator[str]:
    """Yield the classifiers that a POM gives its own artifact, or builds."""
    project = ElementTree.fromstring(pom)
    own = ("", text_in(project, "artifactId"), "${project.artifactId}")
    for element in project.iterfind(".//*[{*}classifier]"):
        classifier = text_in(element, "classifier")
        if text_in(element, "artifactId") in own and _NAME.fullmatch(classifier):
            yield classifier


def classifiers_in_module(module: bytes, stem: str) -> Iterator[str]:
    """Yield the classifiers of the jars that Gradle lists. `stem` is `ARTIFACT-VERSION`."""
    for variant in json.loads(module).get("variants", ()):
        for file in variant.get("files", ()):
            if found := re.fullmatch(rf"{re.escape(stem)}-({_NAME.pattern})\.jar", file["url"]):
                yield found[1]
