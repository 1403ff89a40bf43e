"""Contrastive learning of the agent's text goals. Everything else in the agent stays as it is."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout, normalize

from agent.hierarchy import Agent
from agent.phrases import OWN_WORDS, Language, stems
from agent.text_goals import TEMPERATURE, TextGoals, encode
from training.algorithms.descent import Descent
from training.algorithms.shelf import Shelf
from training.algorithms.text.clips import Clips, draw_clips
from training.algorithms.text.wordings import Wordings, wordings_of


@dataclass(frozen=True)
class AlignmentSettings:
    clips: int = 192  # of each option
    checked: int = 48  # held-out clips of each option
    updates: int = 300
    batch: int = 256  # clips, against all the wordings
    learning_rate: float = 5e-3
    weight_decay: float = 1.0
    omitted: float = 0.3  # of a phrase's inputs, so that no one word has to carry it


def align_text(
    agent: Agent,
    shelf: Shelf,
    seed: int,
    encoder: str = OWN_WORDS,
    settings: AlignmentSettings | None = None,
) -> dict[str, float]:
    """Give the agent text goals, in place and on the CPU. Returns held-out `accuracies`."""
    settings, rng = settings or AlignmentSettings(), np.random.default_rng(seed)
    agent.cpu().eval()
    clips, options = draw_clips(agent, shelf, False, settings.clips, rng), agent.manifest.options
    learn_alignment(agent, clips, wordings_of(options, "learned"), seed, encoder, settings)
    checked = draw_clips(agent, shelf, True, settings.checked, rng)
    return accuracies(agent, checked, wordings_of(options, "held_out"))


def learn_alignment(
    agent: Agent,
    clips: Clips,
    wordings: Wordings,
    seed: int,
    encoder: str,
    settings: AlignmentSettings,
) -> None:
    known = {stem for phrase in wordings.phrases for stem in stems(phrase)}
    language = Language(encoder, tuple(sorted(known)) if encoder == OWN_WORDS else ())
    encoded, fits = encode(language, wordings.phrases), torch.from_numpy(wordings.fits).float()
    torch.manual_seed(seed)
    goals = TextGoals(agent.manifest, language).requires_grad_()
    # From near zero, so that what the wordings never vary adds no noise to a new phrase.
    goals.text.weight.data *= 0.1
    descent = Descent(goals.parameters(), settings.learning_rate, settings.weight_decay)
    for update in range(settings.updates):
        drawn = torch.randint(len(clips.options), (settings.batch,))
        seen, options = goals.place_clips(clips.features[drawn]), clips.options[drawn]
        texts = goals.place_phrases(dropout(encoded, settings.omitted))
        matches, pairs = texts @ seen.T / TEMPERATURE, fits[:, options]
        meant = texts @ _meanings(texts, fits, seen, options).T / TEMPERATURE
        loss = _contrast(matches, pairs) + _contrast(matches.T, pairs.T) + _contrast(meant, fits)
        descent.step(loss, (update + 0.5) / settings.updates)
    goals.requires_grad_(False).eval()
    seen = goals.place_clips(clips.features)
    goals.meanings = _meanings(goals.place_phrases(encoded), fits, seen, clips.options)
    agent.manifest, agent.planner.text_goals = replace(agent.manifest, language=language), goals


def accuracies(agent: Agent, clips: Clips, wordings: Wordings) -> dict[str, float]:
    """A figure is left out if there is nothing to try.

    `phrase_to_option` is the share of the wordings that choose their own option, and
    `clip_to_text` the share of the clips whose nearest wording is one of theirs.
    """
    goals, language = agent.planner.text_goals, agent.manifest.language
    if goals is None or language is None or not wordings.phrases:
        return {}
    encoded, fits = encode(language, wordings.phrases), torch.from_numpy(wordings.fits).float()
    chosen = goals.options_meant(encoded).argmax(1, keepdim=True)
    found = {"phrase_to_option": fits.gather(1, chosen).mean().item()}
    if len(clips.options):
        nearest = (goals.place_clips(clips.features) @ goals.place_phrases(encoded).T).argmax(1)
        found["clip_to_text"] = fits[nearest, clips.options].mean().item()
    return found


def _meanings(texts: Tensor, fits: Tensor, seen: Tensor, options: Tensor) -> Tensor:
    """Each option's unit vector, halfway between its wordings and its clips, if it has any."""
    shown = (options == torch.arange(fits.shape[1])[:, None]).float()
    return normalize(normalize(fits.T @ texts) + normalize(shown @ seen))


def _contrast(matches: Tensor, pairs: Tensor) -> Tensor:
    """Each row should match the columns that it is paired with, all alike, and no others."""
    return cross_entropy(matches, normalize(pairs, p=1))
