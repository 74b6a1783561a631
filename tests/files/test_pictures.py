"""An image that a lecturer adds to a scene."""

import io

import numpy as np
import pytest
from PIL import Image

from gcn_core.errors import ExplorerError
from gcn_core.files.pictures import MAX_SIDE, MAX_STORED_BYTES, import_picture, read_stored_picture


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def opened(picture):
    return Image.open(io.BytesIO(picture.content))


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("RGB", "PNG"), ("P", "GIF"), ("RGB", "WEBP"), ("RGB", "JPEG"), ("CMYK", "JPEG"), ("RGBA", "PNG")],
)
def test_every_kind_of_file_keeps_its_size_and_colour(mode, kind):
    picture = import_picture(saved(Image.new("RGB", (30, 20), (204, 51, 0)).convert(mode), kind))
    assert (picture.width, picture.height) == (30, 20)
    assert opened(picture).getpixel((5, 5)) == pytest.approx((204, 51, 0), abs=6)
    assert read_stored_picture(picture.content) == picture


def test_transparency_becomes_white_and_16_bits_of_grey_stay_grey():
    clear = import_picture(saved(Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG"))
    grey = import_picture(saved(Image.fromarray(np.full((4, 4), 0x8000, np.uint16)), "PNG"))
    assert [opened(each).getpixel((0, 0)) for each in (clear, grey)] == [(255, 255, 255), (128, 128, 128)]


def test_a_photograph_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112] = 6  # The camera was held on its side.
    exif[0x010E] = "my home address"
    picture = import_picture(saved(Image.new("RGB", (40, 10)), "JPEG", exif=exif, comment="my home address"))
    assert (picture.width, picture.height) == (10, 40)
    assert b"home address" not in picture.content


@pytest.mark.slow
def test_a_large_image_is_made_to_fit_the_limits():
    noise = np.random.default_rng(0).integers(0, 256, (1500, 2400, 3), dtype=np.uint8)
    picture = import_picture(saved(Image.fromarray(noise), "PNG", compress_level=0))
    assert len(picture.content) <= MAX_STORED_BYTES and 900 < picture.width <= MAX_SIDE
    assert picture.width / picture.height == pytest.approx(1.6, abs=0.01)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not one of these kinds"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"><script>1</script></svg>', "not one of these kinds"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "not one of these kinds"),
        (saved(Image.effect_noise((64, 64), 50), "PNG")[:500], "damaged"),
        (saved(Image.new("1", (8000, 8000)), "PNG"), "50,000,000 pixels"),
    ],
    ids=["empty", "svg", "postscript", "cut", "huge"],
)
def test_other_files_are_refused_with_the_cause(content, cause):
    with pytest.raises(ExplorerError, match=cause):
        import_picture(content)
