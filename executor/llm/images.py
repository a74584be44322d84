"""Images for a model. Their type comes from their bytes, and they are drawn anew, small enough for any provider."""

import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from PIL import Image as Pillow

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
LONGEST_SIDE = 1568
MOST_PIXELS = 40_000_000
LARGEST_PNG = 500_000


class NotAnImage(Exception):
    """The bytes are no image that a model can be shown. The message says why."""


@dataclass(frozen=True)
class Image:
    data: bytes
    media_type: str


def image_from(data: bytes) -> Image:
    try:
        with Pillow.open(io.BytesIO(data), formats=FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise NotAnImage(f"it has more than {MOST_PIXELS:,} pixels")
            opened.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            picture = opened.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError, Pillow.DecompressionBombWarning):
        raise NotAnImage("it is not a whole PNG, JPEG, GIF or WebP image") from None
    if len(lossless := _encoded(picture, "PNG")) <= LARGEST_PNG:
        return Image(lossless, "image/png")
    return Image(_encoded(picture.convert("RGB"), "JPEG"), "image/jpeg")


def images_among(files: Iterable[bytes]) -> list[Image]:
    images = []
    for data in files:
        with suppress(NotAnImage):
            images.append(image_from(data))
    return images


def _encoded(picture: Pillow.Image, form: str) -> bytes:
    picture.save(file := io.BytesIO(), form)
    return file.getvalue()
