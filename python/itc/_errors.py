"""The failures that a user can act on. Their messages are those of the commands."""


class Error(Exception):
    """Bad usage or bad input. The message says what was expected and what was found."""


class BudgetError(Error):
    """A budget cannot be met. The message gives the best figure that can."""
