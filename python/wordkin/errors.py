"""The package's exceptions."""


class WordkinError(Exception):
    """A call or a run of the program failed. The message says why."""


class SentenceError(WordkinError):
    """One sentence could not be annotated."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message, index)
        self.message = message
        self.index = index

    def __str__(self) -> str:
        return f"the sentence at index {self.index}: {self.message}"
