"""What a checkpoint says about the phrases that it understands. Safe in the web process."""

import re
from dataclasses import dataclass, replace

from worlds.errors import UserError

OWN_WORDS, MINILM = "words", "minilm"
# A checkpoint names one of these and never a model, so no upload can make a worker fetch one.
ENCODERS = (OWN_WORDS, MINILM)
MAX_PHRASE = 200  # characters
_MOST_WORDS = 20_000
_FILLERS = re.compile(
    r"\b(a|an|the|some|this|that|it|its|them|you|your|me|we|is|are|of|to|for|and|with|please|s)\b"
)


@dataclass(frozen=True)
class Language:
    encoder: str
    words: tuple[str, ...] = ()  # the stems that its own encoder knows
    said: str = ""  # the phrase that it plays by

    def __post_init__(self) -> None:
        if self.encoder not in ENCODERS:
            raise ValueError(f"the text encoder must be one of {', '.join(ENCODERS)}")
        if not all(isinstance(text, str) for text in (self.said, *self.words)):
            raise ValueError("words and phrases must be text")
        if len(self.words) > _MOST_WORDS or len(self.said) > MAX_PHRASE:
            raise ValueError("it has too many words")

    def told(self, phrase: str) -> "Language":
        """Itself with this phrase to play by, if it can make anything of it."""
        phrase = " ".join(phrase.split())
        if not 0 < len(phrase) <= MAX_PHRASE or not phrase.isprintable():
            raise UserError(f"A phrase must be 1 to {MAX_PHRASE} printable characters.")
        if self.encoder == OWN_WORDS and not stems(phrase) & set(self.words):
            raise UserError(
                f"That policy knows none of the words in {phrase!r}. Say in plain English what "
                "it should do, such as 'look around'."
            )
        return replace(self, said=phrase)


def stems(phrase: str) -> set[str]:
    import snowballstemmer

    words = re.findall(r"[^\W_]+", _FILLERS.sub(" ", phrase.casefold()))
    return set(snowballstemmer.stemmer("english").stemWords(words))
