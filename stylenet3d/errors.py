"""The error and the warning that users can act on."""


class InputError(ValueError):
    """A file, folder or setting cannot be used. The message names it and the cause, a line for each."""


class ShapeWarning(UserWarning):
    """A shape was turned to stand as the model's training shapes did, or is unlike any of them."""
