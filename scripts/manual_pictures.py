"""The manual's pictures, taken from the real app. ``python -m scripts.manual`` writes them."""

import io
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import gcn_core as gcn
from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from scripts.contact_sheet import DRAWING_MS, visit_each
from tests.browser.visitor import Visitor

#: The edges that "Use your own data" asks the reader to paste.
EXAMPLE_EDGES = "source,target\nAnn,Bob\nAnn,Cy\nBob,Cy\nCy,Dee\nDee,Eve\nDee,Fay\nEve,Fay\n"
#: An animation's frame is given this long to finish its transition before its screenshot is taken.
_TRANSITION_MS = 700
_FRAME_MS = 200
_LAST_FRAME_MS = 3000


class Screen(NamedTuple):
    """An address in the app, and what the user does there before the picture is taken."""

    address: str
    prepare: Callable[[Visitor], None] = lambda user: None


def _train(user: Visitor) -> None:
    user.press("Train")
    user.page.get_by_role("button", name="Retrain").wait_for()


def _paste_edges(user: Visitor) -> None:
    field = user.page.locator(".st-key-pasted textarea")
    field.fill(EXAMPLE_EDGES)
    field.blur()
    user.sees("Use this graph")


def _copy_a_lecture(user: Visitor) -> None:
    user.press("Open")
    user.page.get_by_role("button", name="A copy of").first.click()
    user.sees("Edit the picture")
    user.page.keyboard.press("Escape")
    user.page.wait_for_timeout(6 * DRAWING_MS)  # The thumbnails are drawn one after another.


#: The screens by their files' names. A GIF plays the screen's animation.
SCREENS = {
    "home.gif": Screen("home"),
    "matrices.png": Screen("matrices"),
    "message-passing.png": Screen("message-passing"),
    "model.png": Screen(f"model?graph=worked&norm=row&phase={STAGE_OF_BLOCK['dw0']}"),
    "explain.png": Screen("train?graph=cora&view=why"),
    "depth.png": Screen("depth?graph=karate&view=measure"),
    "train.png": Screen("train", _train),
    "course.png": Screen("home?present=start-here&scene=2"),
    "lecture.png": Screen("home?present=lecture-1&scene=5"),
    "deck.png": Screen("deck", _copy_a_lecture),
    "load.png": Screen("graph?view=load", _paste_edges),
}
_REPORT = "inspect.png"
PICTURE_NAMES = [*SCREENS, _REPORT]


def write_pictures(names: Collection[str], folder: Path) -> None:
    """Start the app, and write the pictures with these names."""
    folder.mkdir(exist_ok=True)
    screens = {name: screen for name, screen in SCREENS.items() if name in names}
    addresses = [screen.address for screen in screens.values()]
    # Closing the generator stops the app, also when a picture fails.
    with closing(visit_each(addresses)) as visitors:
        for user, (name, screen) in zip(visitors, screens.items(), strict=True):
            screen.prepare(user)
            _write_screen(user, folder / name)
    if _REPORT in names:
        _write_report(folder / _REPORT)


def _write_screen(user: Visitor, path: Path) -> None:
    user.page.mouse.move(0, 0)
    user.page.wait_for_timeout(DRAWING_MS)
    if path.suffix == ".gif":
        _write_animation(user, path)
    else:
        _reduce_colours(_screenshot(user)).save(path, optimize=True)


def _screenshot(user: Visitor) -> Image.Image:
    return Image.open(io.BytesIO(user.page.screenshot()))


def _reduce_colours(picture: Image.Image) -> Image.Image:
    """Return the picture in 256 colours. An octree keeps the rare ones, such as that of a small class."""
    return picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


def _write_animation(user: Visitor, path: Path) -> None:
    slider = user.page.get_by_role("slider", name="Frame")
    screenshots = []
    for frame in range(int(slider.get_attribute("max")) + 1):
        slider.fill(str(frame))
        slider.blur()
        user.page.wait_for_timeout(_TRANSITION_MS)
        screenshots.append(_screenshot(user).convert("RGB"))
    # With one palette for all frames, each stores only the pixels that have changed.
    all_pixels = np.vstack([np.asarray(picture) for picture in screenshots])
    palette = _reduce_colours(Image.fromarray(all_pixels))
    frames = [picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in screenshots]
    # A viewer that does not animate shows the first picture, so the loop starts with the result.
    *earlier, last = frames
    durations = [_LAST_FRAME_MS] + [_FRAME_MS] * len(earlier)
    last.save(path, save_all=True, append_images=earlier, duration=durations, loop=0)


def _write_report(path: Path) -> None:
    """Write the report of `inspect` on the README's model, which is too deep to learn."""
    import torch
    from torch_geometric.nn import GCN

    torch.manual_seed(0)
    model = GCN(in_channels=1433, hidden_channels=64, num_layers=32, out_channels=7)
    gcn.inspect(model, gcn.load_graph("cora")).save(path)
    picture = Image.open(path)
    picture.thumbnail((1280, 1280))
    _reduce_colours(picture).save(path, optimize=True)
