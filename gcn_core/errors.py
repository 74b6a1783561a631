"""The exceptions whose messages are meant for the user."""


class ExplorerError(ValueError):
    """Raised for bad input or an impossible request.

    It is a `ValueError` whose message is written for the user. The message names the cause and, if there is
    one, the remedy.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> try:
    ...     gcn.Graph.from_edges([("a", "b", -1)])
    ... except gcn.ExplorerError as error:
    ...     print(error)
    Edge weights must be positive and finite, from 1e-100 to 1e100.
    """


class TooLargeError(ExplorerError):
    """Raised for a graph that has too many nodes, edges or columns of features."""
