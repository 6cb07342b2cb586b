"""What extraction returns, and the wording of its notes."""

from msgspec import Struct


class Extraction(Struct, frozen=True):
    code: str | None
    """The whole program to judge. None means that the text holds no code."""
    notes: tuple[str, ...] = ()
    """What was chosen, cut or added. Empty when the text is used as it is."""

    def after(self, *earlier_notes: str) -> "Extraction":
        return Extraction(self.code, tuple(dict.fromkeys((*earlier_notes, *self.notes))))

    @property
    def note_on_language(self) -> str | None:
        """Is there if the text has no code only because its code is in another language."""
        return next((note for note in self.notes if note.startswith(OTHER_LANGUAGE)), None)


NO_CODE = Extraction(None, ("Found no code.",))

OTHER_LANGUAGE = "The code is in another language"
CUT_BOM = "Cut the byte order mark."
CUT_TOKENS = "Cut the model's special tokens."
SKIPPED_REASONING = "Skipped the reasoning."
UNFINISHED_REASONING = "Skipped reasoning that never ends."
SKIPPED_EXCERPTS = "Skipped a block that quotes part of an earlier one."
TOOK_BLOCK = "Took the code from a fenced block."
CUT_AT_FENCE = "Cut the text at a code fence."
CUT_PROSE = "Cut the prose around the code."
CUT_UNNEEDED = "Cut top-level code that the solution does not need."
TOOK_FIRST = "Took the first of several definitions."
TOOK_LAST = "Took the last of several definitions."
ADDED_FROM_BLOCKS = "Added code from another block."
ADDED_FROM_PROMPT = "Added imports or helpers from the prompt."
ADDED_HEADER = "Put the code under the prompt's header."
REINDENTED = "Changed the indentation."
ADDED_BRACES = "Added the closing braces that the text stops before."
MOVED_FUTURE = "Moved the __future__ import to the top."
