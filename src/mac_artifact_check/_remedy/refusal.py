"""How the editors say no."""


class RefusedError(Exception):
    """An edit cannot be made safely. The message is a clause about the file that says why."""
