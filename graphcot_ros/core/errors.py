"""Every error the package raises on purpose. The text names the cause and the fix."""


class GraphCotError(Exception):
    """Something failed while running."""

    exit_status = 1


class BadInputError(GraphCotError):
    """An argument, parameter or file cannot be used."""

    exit_status = 2


class TransformError(GraphCotError):
    """A transform is not known at the time asked for."""


class PerceptionError(GraphCotError):
    """A camera frame cannot be turned into a graph."""


class UnreachableError(GraphCotError):
    """The arm cannot take a pose or follow a path."""


class BlockedError(UnreachableError):
    """Something is in the way."""

    def __init__(self, owner: int) -> None:
        super().__init__(f"obstacle {owner} is in the way")
        self.owner = owner  # a node's id, or a kind from `core.obstacles`
        self.searched = False  # for a detour, in vain
