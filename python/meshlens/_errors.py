"""What the package raises and warns of."""


class Error(Exception):
    """A refusal, with the message that the command line would give. Nothing has changed."""

    __module__ = "meshlens"


class Warning(UserWarning):
    """What the command line would print as a warning."""

    __module__ = "meshlens"
