"""The error that users can act on."""


class InputError(ValueError):
    """A file, folder or setting cannot be used. The message names it and the cause, a line for each."""
