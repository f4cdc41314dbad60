"""Helpers for putting an artifact's text into sentences and shell lines."""

import shlex


def printable(text: str) -> str:
    """Spell out control and invisible characters, so that the text stays on its line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shell_word(text: str) -> str:
    """Quote text as one shell word on one line."""
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in text.encode(errors="replace")) + "'"


def shell_path(path: str) -> str:
    """Quote a path so that no command takes it for an option or a response file."""
    return shell_word(f"./{path}" if path.startswith(("-", "@")) else path)


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    return upper_first(clause) + ("" if clause.endswith((".", ":")) else ".")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
