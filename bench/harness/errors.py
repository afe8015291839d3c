"""The two ways in which a measurement can yield no figure."""


class Unavailable(Exception):
    """The machine lacks something. Whatever needs it is skipped, by name."""


class Failed(Exception):
    """A build or a program went wrong. The run goes on, and ends with a non-zero status."""
