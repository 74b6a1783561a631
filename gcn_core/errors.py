"""The exceptions that are meant for the user's eyes."""


class ExplorerError(ValueError):
    """Bad input or an impossible request. The message names the cause and, if there is one, the way out."""


class TooLargeError(ExplorerError):
    """A graph past the limit of nodes or edges."""
