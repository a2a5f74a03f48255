"""A client of the wordkin daemon, which comes with the `wordkin` program itself."""

from .client import Client, Entry, Guess, serve
from .errors import SentenceError, WordkinError
from .program import program
from .sentences import Sentence

__all__ = ["Client", "Entry", "Guess", "Sentence", "SentenceError", "WordkinError", "program", "serve"]
