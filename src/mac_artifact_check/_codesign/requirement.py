"""Evaluates a code requirement: the condition that a seal sets for the code nested in it."""

import hashlib
import re
from collections.abc import Callable

from mac_artifact_check._codesign.blobs import CodeDirectory
from mac_artifact_check._codesign.identity import Certificate, Chain

_MAX_LENGTH = 8192
_MAX_DEPTH = 32
_TOKEN = re.compile(r'/\*[^*]*\*/|H?"(?:[^"\\]|\\.)*"|[\w.-]+|\S')
_POSITIONS = {"leaf": 0, "root": -1, "anchor": -1}


class _RareSyntaxError(Exception):
    """The requirement uses a part of the language that signing tools do not write by themselves."""


def meets(requirement: str, directory: CodeDirectory, chain: Chain) -> bool | None:
    """Say whether signed code meets the requirement, or return None if that cannot be told."""
    if len(requirement) > _MAX_LENGTH:
        return None
    try:
        return _RequirementCheck(requirement, directory, chain).whole()
    except _RareSyntaxError:
        return None


class _RequirementCheck:
    """Parses and evaluates in one pass. `and` binds more tightly than `or`."""

    def __init__(self, text: str, directory: CodeDirectory, chain: Chain) -> None:
        self._tokens: list[str] = [t for t in reversed(_TOKEN.findall(text)) if t[:2] != "/*"]
        self._directory, self._chain = directory, chain

    def whole(self) -> bool:
        result = self._either(0)
        if self._tokens:
            raise _RareSyntaxError
        return result

    def _either(self, depth: int) -> bool:
        return any(self._series("or", lambda: all(self._series("and", lambda: self._term(depth)))))

    def _series(self, separator: str, evaluate: Callable[[], bool]) -> list[bool]:
        results = [evaluate()]
        while self._accept(separator):
            results.append(evaluate())
        return results

    def _term(self, depth: int) -> bool:
        if depth > _MAX_DEPTH:
            raise _RareSyntaxError
        match self._next():
            case "(":
                result = self._either(depth + 1)
                self._expect(")")
                return result
            case "!":
                return not self._term(depth + 1)
            case "identifier":
                self._accept("=")
                return self._string() == self._directory.identifier
            case "cdhash":
                return self._hash() == self._directory.cdhash.hex()
            case "anchor" if self._accept("apple"):
                self._expect("generic")
                return self._chain.from_apple
            case "anchor":
                return self._certificate_test("anchor")
            case "certificate" | "cert":
                return self._certificate_test(self._next())
        raise _RareSyntaxError

    def _certificate_test(self, position: str) -> bool:
        certificate = self._certificate(position)
        if not self._accept("["):
            wanted = self._hash()
            return certificate is not None and hashlib.sha1(certificate.der).hexdigest() == wanted
        kind, _, key = self._next().partition(".")
        self._expect("]")
        if kind == "field":
            self._accept("exists")
            return certificate is not None and key in certificate.extensions
        if kind != "subject" or key not in ("CN", "OU", "O", "C"):
            raise _RareSyntaxError
        self._expect("=")
        wanted = self._string()
        return certificate is not None and certificate.subject.get(key) == wanted

    def _certificate(self, position: str) -> Certificate | None:
        if position not in _POSITIONS and not re.fullmatch(r"-?[0-9]", position):
            raise _RareSyntaxError
        index = _POSITIONS[position] if position in _POSITIONS else int(position)
        certificates = self._chain.certificates
        if index < 0 and certificates and not self._chain.is_complete:
            raise _RareSyntaxError  # the root was left out of the signature
        return certificates[index] if -len(certificates) <= index < len(certificates) else None

    def _hash(self) -> str:
        self._accept("=")
        if not (token := self._next()).startswith('H"'):
            raise _RareSyntaxError
        return token[2:-1].lower()

    def _string(self) -> str:
        token = self._next()
        if token.startswith("0x"):  # how codesign writes text that is not ASCII
            try:
                return bytes.fromhex(token[2:]).decode()
            except ValueError:
                raise _RareSyntaxError from None
        return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.startswith('"') else token

    def _next(self) -> str:
        if not self._tokens:
            raise _RareSyntaxError
        return self._tokens.pop()

    def _accept(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise _RareSyntaxError
