"""The exceptions."""


class Error(Exception):
    """Anything that Heddle reports."""


class CompileError(Error):
    """A description is not in the language, breaks one of its rules, or needs a missing tool."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log
        """All that the compiler printed, with the numbers behind the message."""


class OperandError(Error, ValueError):
    """A call was refused because of an operand, which the message names. Nothing was written."""
