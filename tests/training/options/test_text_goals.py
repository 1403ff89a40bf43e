import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from agent.phrases import MINILM, OWN_WORDS, stems
from agent.text_goals import CLIP_FRAMES, encode, sentence_model
from tests.fixtures import require
from training.algorithms.text.alignment import AlignmentSettings, accuracies, learn_alignment
from training.algorithms.text.clips import Clips
from training.algorithms.text.wordings import wordings_of
from worlds.errors import UserError
from worlds.tasks import TASKS
from worlds.teachers.players import COACHES, teacher_options

OPTIONS = ("seek_cave", "look_around", "fence", "jump-walk", "finish")
QUICK = AlignmentSettings(updates=60, batch=32)


def made_up_clips(seed):
    """Each option's look is a direction of its own, under noise."""
    options = torch.arange(len(OPTIONS)).repeat(20)
    shape = (len(options), CLIP_FRAMES, PRESETS["tiny"].features)
    noise = torch.randn(shape, generator=torch.Generator().manual_seed(seed))
    return Clips(4 * torch.eye(shape[2])[options, None] + noise, options)


def aligned(encoder=OWN_WORDS):
    torch.manual_seed(0)
    agent = Agent(Manifest("voxel", ("FindCave",), OPTIONS, PRESETS["tiny"])).eval()
    learn_alignment(agent, made_up_clips(0), wordings_of(OPTIONS, "learned"), 0, encoder, QUICK)
    return agent


@pytest.fixture(scope="module")
def agent():
    return aligned()


def meant(agent, phrase):
    chances = agent.planner.text_goals.options_meant(encode(agent.manifest.language, [phrase]))
    return OPTIONS[chances.argmax()]


def steered(agent, phrase, own):
    told = Agent(replace(agent.manifest, language=agent.manifest.language.told(phrase)))
    told.load_state_dict(agent.state_dict())
    choices = torch.tensor([[own, own]]).clamp(min=1e-20).log()
    found = told.planner.text_goals.steer(choices, torch.tensor([[True] * len(OPTIONS)]))
    assert torch.equal(found[:, 1], choices[:, 1])
    return dict(zip(OPTIONS, found[0, 0].exp().tolist(), strict=True))


def test_new_wordings_find_their_options_and_new_clips_their_wordings(agent):
    found = accuracies(agent, made_up_clips(1), wordings_of(OPTIONS, "held_out"))
    assert found["phrase_to_option"] > 0.75 and found["clip_to_text"] > 0.75


def test_a_discovered_option_can_be_asked_for_in_other_words(agent):
    assert meant(agent, "Keep HOPPING!") == "jump-walk"


def test_a_phrase_overrules_a_sure_planner_but_not_its_wish_to_finish(agent):
    assert steered(agent, "spin in place", [1.0, 0, 0, 0, 0])["look_around"] > 0.95
    chances = steered(agent, "spin in place", [0.6, 0, 0, 0, 0.4])
    assert chances["finish"] == pytest.approx(0.4, abs=0.02)
    assert sum(chances.values()) == pytest.approx(1)


def test_alignment_adds_tensors_under_the_planner_and_changes_no_others(agent, tmp_path):
    agent.save(tmp_path / "agent")
    loaded = Agent.load(tmp_path / "agent")
    torch.manual_seed(0)
    before, after = Agent(replace(agent.manifest, language=None)).state_dict(), loaded.state_dict()
    assert all(torch.equal(tensor, after[name]) for name, tensor in before.items())
    assert all(name.startswith("planner.text_goals.") for name in after.keys() - before.keys())
    assert meant(loaded, "build the animal pen") == "fence"


def test_every_scripted_option_has_wordings_and_no_held_out_one_is_learned():
    scripted = [*map(teacher_options, TASKS.values()), *(c.OPTIONS for c in COACHES.values())]
    options = sorted({option for each in scripted for option in each})
    learned, held_out = wordings_of(options, "learned"), wordings_of(options, "held_out")
    assert np.array(options)[held_out.fits.sum(0) < 3].tolist() == []
    assert not set(learned.phrases) & set(held_out.phrases)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UserError, match=r"basalt-arena\[text\]"):
        sentence_model.__wrapped__()


@pytest.mark.slow
def test_the_sentence_encoder_understands_words_that_no_wording_has(agent):
    require(find_spec("sentence_transformers"), "sentence-transformers")
    unknown = {
        "twirl": "look_around",
        "discover grottoes": "seek_cave",
        "erect barriers": "fence",
        "skipping": "jump-walk",
        "terminate": "finish",
    }
    assert not stems(" ".join(unknown)) & set(agent.manifest.language.words)
    wider = aligned(MINILM)
    assert sum(meant(wider, phrase) == option for phrase, option in unknown.items()) >= 3
