"""The demo's pull request. With SCREENSHOTS set to a directory, a picture of it is saved there, for the README."""

import base64
import os
import re
from pathlib import Path

import pytest

from superagent.demo import project
from superagent.demo.scenes import fix
from superagent.markdown import to_html
from tests.support.panel.browser import open_page

STYLE = """
body { margin: 0; padding: 8px 24px 12px; font: 14px/1.5 Inter, sans-serif; color: #1f2328; border: 1px solid #d1d9e0 }
code { padding: .2em .4em; border-radius: 6px; background: #eff1f3; font-size: 85% }
table { border-collapse: collapse; margin-bottom: 14px } td, th { padding: 6px 12px; border: 1px solid #d1d9e0 }
img { width: 100% } hr { border: 0; border-top: 3px solid #d1d9e0 }
"""


@pytest.mark.slow
def test_it_has_a_proof_and_a_pair_of_screens(world):
    world.repository.commit("main", project.FILES)
    world.play(*[fix.WORKER] * 10)
    world.request()
    world.work()
    [pull] = world.repository.pulls

    def embedded(link):
        data = world.repository.read(link[1], link[2]).encode(errors="surrogateescape")
        return f"data:image/png;base64,{base64.b64encode(data).decode()}"

    body, pictures = re.subn(r"http://\S+?/blob/(\w+)/(\S+?)\?raw=true", embedded, pull.body)
    assert ("✅ Proven:" in body, pictures, "no visible change" in body) == (True, 2, False)
    if directory := os.environ.get("SCREENSHOTS"):
        with open_page(world.url, viewport={"width": 860, "height": 100}) as page:
            page.set_content(f"<style>{STYLE}</style><h2>{pull.title}</h2>{to_html(body.rpartition('Requested')[0])}")
            page.screenshot(path=Path(directory, "evidence.png"), full_page=True)
