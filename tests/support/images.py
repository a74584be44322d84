"""These make a small image, and find the images that a call sent to the model."""

import base64
import io
import re

from PIL import Image


def picture(form, size=(4, 3)):
    Image.new("RGB", size, "red").save(file := io.BytesIO(), form)
    return file.getvalue()


def images_in(call):
    return [base64.b64decode(each) for each in re.findall(rb"iVBOR[\w+/=]+", call.raw)]
