"""The failures that end in exit code 2. Each message is one line that names the cause."""


class CheckError(Exception):
    """Something stopped a check, as opposed to something that a check found."""


class UsageError(CheckError):
    """A flag, action input, config file or stored report is wrong."""


class SourceError(CheckError):
    """An input could not be found, fetched or verified."""


class UnreadableError(CheckError):
    """A file could not be opened as what it claims to be."""


class LimitError(UnreadableError):
    """An input is past one of the stated limits."""


class DeliveryError(CheckError):
    """A report could not be delivered."""
