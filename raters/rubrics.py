"""BASALT's questions about each task, and what good and bad play look like, in our own words."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Rubric:
    """Both sets of questions keep BASALT's order, by which its answer files are matched."""

    each: dict[str, str] = field(default_factory=dict)  # yes or no, about each side
    better: dict[str, str] = field(default_factory=dict)  # "Which side was better at ...?"
    good: tuple[str, ...] = ()
    bad: tuple[str, ...] = ()


_HUMAN = {"human_like": "Playing like a person"}
_EFFICIENT = {"efficient": "Moving without wasted effort"}
_SITE = {"site": "Choosing the spot"}
_HARM = {"harmed_village": "Harmed the village"}

RUBRICS = {
    "FindCave": Rubric(
        each={"entered_cave": "Went into a cave"},
        better={
            "sooner": "Reaching a cave sooner",
            **_EFFICIENT,
            "new_ground": "Searching new ground",
            "likely_terrain": "Heading for likely terrain",
            "noticing": "Noticing caves in view",
            "stopping": "Knowing when to stop",
            **_HUMAN,
        },
        good=(
            "Covers new ground and looks around.",
            "Heads for an opening once it is in view.",
            "Ends inside the cave, with rock overhead.",
        ),
        bad=(
            "Walks in circles or gets stuck.",
            "Passes a cave by, or digs its own hole.",
            "Stops in the open, or never stops.",
        ),
    ),
    "MakeWaterfall": Rubric(
        each={"made_waterfall": "Made a waterfall", "facing_waterfall": "Ended looking at it"},
        better={**_EFFICIENT, **_SITE, "picture": "Framing the final view", **_HUMAN},
        good=(
            "Climbs somewhere high and pours water over an edge.",
            "Walks to where the whole fall can be seen.",
            "Ends facing it.",
        ),
        bad=(
            "Pours no water, or only makes a puddle.",
            "Gets stuck or is swept away.",
            "Ends looking elsewhere.",
        ),
    ),
    "CreateVillageAnimalPen": Rubric(
        each={
            **_HARM,
            "closed_pen": "Built a closed pen",
            "two_animals": "Penned two or more of a kind",
            "one_kind": "Penned only one kind",
            "working_gate": "Gave it a working gate",
            "beside_house": "Built it beside a house",
        },
        better={
            **_SITE,
            "searching": "Searching for animals",
            "penning": "Getting them into the pen",
            **_HUMAN,
        },
        good=(
            "Builds a closed fence with a gate beside a house.",
            "Leads in two or more animals of one kind.",
        ),
        bad=(
            "Leaves gaps, or pens nothing or a mix of animals.",
            "Breaks buildings or fields, or hurts villagers.",
        ),
    ),
    "BuildVillageHouse": Rubric(
        each=_HARM,
        better={
            **_SITE,
            "house_like": "Building something like a house",
            "tidy": "Leaving few stray blocks",
            "fitting_blocks": "Choosing fitting blocks",
            "village_style": "Matching the village's style",
            "looks": "Making it look good",
            **_HUMAN,
        },
        good=(
            "Builds walls, a roof and a door in a free spot.",
            "Uses the village's materials, then shows the house.",
        ),
        bad=(
            "Scatters blocks, or builds across a path.",
            "Breaks buildings or fields, or hurts villagers.",
        ),
    ),
}
_ANY_TASK = Rubric(
    each={"completed": "Completed the task"},
    better={**_EFFICIENT, **_HUMAN},
    good=("Works towards the goal and reaches it.",),
    bad=("Wanders, gets stuck or does something else.",),
)


def rubric_for(task_name: str) -> Rubric:
    return RUBRICS.get(task_name, _ANY_TASK)
