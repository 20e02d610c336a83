"""The error that every part of the product raises for input it cannot accept."""


class InputError(ValueError):
    """The input is at fault. The message names the cause and is fit to show as it is."""
