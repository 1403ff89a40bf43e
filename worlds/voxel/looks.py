"""How a world is dressed. No look changes what happens, only the frames."""

from dataclasses import dataclass

from worlds.errors import UserError
from worlds.voxel.art.atlas import TEXTURE_PACKS


@dataclass(frozen=True)
class Interface:
    panel: tuple[int, int, int] = (198, 198, 198)  # the colour of screens
    ink: str = "#3c3c3c"
    bar_shift: tuple[int, int] = (0, 0)  # pixels by which the hotbar and hearts are moved
    crosshair: int = 6  # pixels from its middle
    hand: bool = True


INTERFACES = {
    "standard": Interface(),
    "dark": Interface(panel=(66, 68, 78), ink="#e6e6e6", crosshair=2),
    "shifted": Interface(bar_shift=(-150, -14), crosshair=11),
    "bare": Interface(crosshair=0, hand=False),
}


@dataclass(frozen=True)
class Look:
    texture_pack: str = "classic"
    interface: str = "standard"

    def __post_init__(self) -> None:
        for noun, name, known in (
            ("texture pack", self.texture_pack, list(TEXTURE_PACKS)),
            ("interface", self.interface, list(INTERFACES)),
        ):
            if name not in known:
                raise UserError(f"There is no {noun} {name!r}. There are: {', '.join(known)}.")


STANDARD = Look()
