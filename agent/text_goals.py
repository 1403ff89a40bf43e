"""Phrases and clips in one space, so that a phrase can choose the planner's option."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from agent.manifest import Manifest
from agent.phrases import OWN_WORDS, Language, stems
from worlds.errors import UserError
from worlds.playthrough import FINISH

CLIP_FRAMES = 3
TEMPERATURE = 0.1  # of a cosine
_WIDTH = 64
_SENTENCE_MODEL, _SENTENCE_WIDTH = "sentence-transformers/all-MiniLM-L6-v2", 384
_INSISTENCE = 2.0  # the phrase's weight, where the planner's own is 1
# However unlikely the planner thinks an option, it counts as no less than this log-chance. So a
# clear phrase wins, and one that fits several options leaves the planner to choose among them.
_FLOOR, _FOREIGN_FLOOR = -2.0, -5.0  # for the task's own options, and for other tasks'


class TextGoals(nn.Module):
    """It is trained apart, after cloning, and nothing else changes it."""

    meanings: Tensor  # [options, width]: the middle of each option's clips and wordings
    said: Tensor  # [0 or 1, inputs]

    def __init__(self, manifest: Manifest, language: Language) -> None:
        super().__init__()
        inputs = len(language.words) if language.encoder == OWN_WORDS else _SENTENCE_WIDTH
        self.text = nn.Linear(inputs, _WIDTH, bias=False)
        self.clip = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(2 * manifest.sizes.features, 2 * _WIDTH),
            nn.GELU(),
            nn.Linear(2 * _WIDTH, _WIDTH),
        )
        self.register_buffer("meanings", torch.zeros(len(manifest.options), _WIDTH))
        said = encode(language, [language.said]) if language.said else torch.zeros(0, inputs)
        self.register_buffer("said", said, persistent=False)
        self._finish = manifest.options.index(FINISH)
        self.requires_grad_(False)

    def place_phrases(self, encoded: Tensor) -> Tensor:
        """Unit vectors [n, width] for what `encode` gave."""
        return normalize(self.text(encoded).float())

    def place_clips(self, features: Tensor) -> Tensor:
        """Unit vectors [n, width] for the agent's features [n, CLIP_FRAMES, features]."""
        change = features[:, -1] - features[:, 0]
        return normalize(self.clip(torch.cat([features.mean(1), change], dim=1)))

    def options_meant(self, encoded: Tensor) -> Tensor:
        """Log-chances [n, options]."""
        return (self.place_phrases(encoded) @ self.meanings.T / TEMPERATURE).log_softmax(1)

    def steer(self, choices: Tensor, offered: Tensor) -> Tensor:
        """The planner's choices under the phrase, if there is one. It may still finish."""
        if not len(self.said):
            return choices
        options = choices[:, 0]
        own = options.maximum(torch.where(offered, _FLOOR, _FOREIGN_FLOOR))
        steered = (own + _INSISTENCE * self.options_meant(self.said)).softmax(1)
        finishes = torch.arange(options.shape[1], device=options.device) == self._finish
        finishing = options[:, self._finish, None].exp()
        options = (steered * (1 - finishing) + finishes * finishing).clamp(min=1e-30).log()
        return torch.cat([options[:, None], choices[:, 1:]], dim=1)


def encode(language: Language, phrases: Sequence[str]) -> Tensor:
    """[phrases, inputs]: which known words each has, or the sentence model's vector for it."""
    if language.encoder != OWN_WORDS:
        return torch.from_numpy(sentence_model().encode(list(phrases), show_progress_bar=False))
    found = map(stems, phrases)
    return torch.tensor([[word in each for word in language.words] for each in found]).float()


@cache
def sentence_model() -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise UserError(
            "The minilm text encoder is an extra: pip install 'basalt-arena[text]'."
        ) from None
    try:
        return SentenceTransformer(_SENTENCE_MODEL, device="cpu")
    except OSError as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"Cannot get {_SENTENCE_MODEL} from Hugging Face: {cause}") from error
