"""A picture that a lecturer puts on a slide. It is kept as a small PNG or JPEG, inside the deck."""

import base64
import io
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from gcn_core.errors import ExplorerError
from gcn_core.text.translation import _

if TYPE_CHECKING:
    from PIL.Image import Image

#: The limits for a file that is added.
MAX_UPLOAD_MEGABYTES = 20
MAX_UPLOAD_MEGAPIXELS = 50
_UPLOAD_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
#: The limits for what a deck holds. A larger picture is made smaller when it is added.
MAX_SIDE = 1920
MAX_STORED_BYTES = 2**20
_STORED_FORMATS = ("PNG", "JPEG")
_JPEG_QUALITY = 88
_SHRINK_FACTOR = 0.8


@dataclass(frozen=True)
class Picture:
    """A PNG or a JPEG file, with its size in pixels."""

    content: bytes = field(repr=False)
    #: "png" or "jpeg".
    kind: str
    width: int
    height: int
    #: What the picture shows, for those who cannot see it.
    description: str = ""

    @property
    def base64(self) -> str:
        """The file as text."""
        return base64.b64encode(self.content).decode()

    @property
    def data_url(self) -> str:
        """The file as a URL that holds it, for the source of an image."""
        return f"data:image/{self.kind};base64,{self.base64}"


def import_picture(upload: bytes) -> Picture:
    """Return a user's file as a picture within the limits, upright and on white.

    It is always written anew, so that a photograph's place and date do not travel with the deck.
    """
    if len(upload) > MAX_UPLOAD_MEGABYTES * 2**20:
        raise ExplorerError(
            _("This file is larger than the limit of {limit} MB.", limit=MAX_UPLOAD_MEGABYTES)
        )
    original = _decode(upload, _UPLOAD_FORMATS, MAX_UPLOAD_MEGAPIXELS * 10**6)
    is_photograph = original.format in ("JPEG", "MPO")
    image = _upright_on_white(original)
    if not is_photograph:
        picture = _encode(image, "png")
        if len(picture.content) <= MAX_STORED_BYTES:
            return picture
    while len((picture := _encode(image, "jpeg")).content) > MAX_STORED_BYTES:
        side = round(_SHRINK_FACTOR * max(image.size))
        image.thumbnail((side, side))
    return picture


def read_stored_picture(content: bytes, description: str = "") -> Picture:
    """Return the picture that a deck file holds, or raise `ExplorerError` if it is damaged or too large."""
    if len(content) > MAX_STORED_BYTES:
        raise ExplorerError(
            _("An image in a deck may have up to {limit} MB.", limit=MAX_STORED_BYTES // 2**20)
        )
    image = _decode(content, _STORED_FORMATS, MAX_SIDE**2)
    kind = "png" if image.format == "PNG" else "jpeg"
    return Picture(content, kind, image.width, image.height, description)


@lru_cache(maxsize=32)
def small_copy(picture: Picture, side: int) -> Picture:
    """Return the picture with at most so many pixels a side."""
    image = _upright_on_white(_decode(picture.content, _STORED_FORMATS, MAX_SIDE**2))
    image.thumbnail((side, side))
    return _encode(image, "jpeg")


def _decode(content: bytes, formats: tuple[str, ...], max_pixels: int) -> "Image":
    """Read a whole image. Its size is checked first, since a small file can hold a huge one."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(content), formats=formats)
        is_too_large = image.width * image.height > max_pixels
        if not is_too_large:
            image.load()
    except Image.DecompressionBombError:
        is_too_large = True
    except (OSError, ValueError, SyntaxError, EOFError):
        raise ExplorerError(
            _("This image is damaged, or is not one of these kinds: {kinds}.", kinds=", ".join(formats))
        ) from None
    if is_too_large:
        raise ExplorerError(_("An image may have up to {limit:,} pixels.", limit=max_pixels))
    return image


def _upright_on_white(original: "Image") -> "Image":
    """Return a new RGB image of at most `MAX_SIDE` pixels a side, which has none of the file's metadata."""
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(original)
    if image.mode.startswith("I"):
        # Converting 16 bits of grey would cut them off at 255.
        image = image.point(lambda value: value / 256)
    image = image.convert("RGBA")
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    on_white = Image.new("RGB", image.size, "white")
    on_white.paste(image, mask=image)
    return on_white


def _encode(image: "Image", kind: str) -> Picture:
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=_JPEG_QUALITY)
    return Picture(buffer.getvalue(), kind, image.width, image.height)
