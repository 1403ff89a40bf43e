"""The coats and faces of animals and villagers."""

from worlds.voxel.art.brushes import Brush, Colour, Images, flat, over

_INKS: dict[str, Colour] = {
    "k": (24, 22, 22),
    "w": (244, 244, 240),
    "p": (226, 166, 160),
    "n": (150, 84, 88),
    "t": (198, 164, 136),
    "g": (40, 140, 60),
    "b": (66, 44, 30),
}
_FACES = {
    "pig": "........ ........ ........ kw....wk ........ ........ ........ ........",
    "cow": "...ww... ...ww... kw.w..wk ........ ........ ..pppp.. .pnppnp. .pppppp.",
    "sheep": "........ .tttttt. .kwttwk. .tttttt. .tttttt. ..tppt.. ..tppt.. ........",
    "chicken": "........ ........ kk....kk kk....kk ........ ........ ........ ........",
    "villager": "........ ........ ........ .bbbbbb. .wg..gw. ........ ..n..n.. ........",
}
_SNOUT = "........ ........ .nn..nn. .nn..nn. .nn..nn. .nn..nn. ........ ........"


def paint() -> Images:
    brush = Brush(23)
    patches = brush.noise(4, 4) + 0.3 * brush.noise(2, 2) > 0.42
    hide = brush.grainy((84, 60, 42))
    heads = {
        "pig": brush.grainy((240, 164, 164), 0.04),
        "cow": hide,
        "sheep": flat((236, 236, 232), 0.05 * brush.noise(2, 2)),
        "chicken": brush.grainy((246, 246, 242), 0.03),
        "villager": brush.grainy((194, 144, 112), 0.03),
    }
    return {
        **{f"{name}_skin": skin for name, skin in heads.items()},
        **{f"{name}_face": brush.drawn(_FACES[name], _INKS, skin) for name, skin in heads.items()},
        "cow_patches": over(hide, patches, brush.grainy((232, 228, 220))),
        "snout": brush.drawn(_SNOUT, _INKS, brush.grainy((250, 188, 186))),
        "horn": brush.grainy((198, 176, 150)),
        "beak": brush.grainy((236, 170, 48)),
        "wattle": brush.grainy((214, 36, 36)),
        "robe": flat((116, 80, 60), 0.08 * brush.noise(1, 8).T),
        "sleeves": brush.grainy((92, 62, 46)),
    }
