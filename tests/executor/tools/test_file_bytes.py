"""The file tools change only the bytes that were meant."""

import re

import pytest

from superagent.demo.standins.model import tool
from tests.support.model_scripts import PUBLISH, READY, shell
from tests.support.world import configure

SECRET = "hunter2-correct-horse"
PREPARE_ENV = f'sources.widgets.prepare_env = {{ NODE_ENV = "production", NPM_TOKEN = "{SECRET}" }}'


def copied(listing):
    """What a model takes for the content of a file that it has read."""
    return "".join(f"{line}\n" for line in re.findall(r"(?m)^\d+\t(.*)", listing))


def test_file_that_is_written_back_differs_in_one_word(call, host):
    link, file = host.clone / "link", host.clone / "run.sh"
    link.symlink_to(file.name)
    for before in [b"a\r\nword\r\n", b"a\nword\r\nb\rc\n", b"a\rword\r", b"\xef\xbb\xbfword\nb", b"caf\xe9 word\n"]:
        file.write_bytes(before)
        file.chmod(0o755)
        call("write_file", path="link", content=copied(call("read_file", path="link")).replace("word", "other"))
        assert file.read_bytes() == before.replace(b"word", b"other")
    assert (link.is_symlink(), file.stat().st_mode & 0o777) == (True, 0o755)


def test_edit_spans_mixed_line_ends_and_says_how_to_change_them(call, host):
    (file := host.clone / "mixed").write_bytes(b"one\r\ntwo\nthree\r\n")
    assert call("edit_file", path="mixed", old="one\ntwo\nthree", new="1\n2\n3") == "Edited mixed at line 1."
    assert "use the shell" in call("write_file", path="mixed", content="1\n2\n3\n")
    assert file.read_bytes() == b"1\r\n2\n3\r\n"


def test_file_in_another_encoding_takes_no_utf8(call, host):
    for encoding, word in [("gbk", "你好"), ("latin-1", "café"), ("shift_jis", "表示"), ("utf-16", "你好")]:
        (file := host.clone / "old").write_bytes(before := f"# {word}\nx = 1\n".encode(encoding))
        results = [
            call("edit_file", path="old", old="1", new="'再见'"),
            call("write_file", path="old", content="x = '再见'\n"),
            call("read_file", path="old"),
        ]
        assert [result for result in results if "not UTF-8" not in result] == []
        assert file.read_bytes() == before


def test_mask_is_written_to_no_file_but_a_file_that_holds_those_words_is_edited(call, host):
    configure(f'github.main.token = "{SECRET}"')
    (file := host.clone / ".npmrc").write_text(f"token={SECRET}\nretries=1\n")
    (host.clone / "logs.md").write_text("We log [redacted].\n")
    # The mask may have been shown in an earlier turn.
    assert "write them with the shell" in call("write_file", path="copy", content="NPM_TOKEN=[redacted]\n")
    assert "token=[redacted]" in call("read_file", path=".npmrc")
    call("write_file", path=".npmrc", content="token=[redacted]\nretries=2\n")
    assert file.read_text() == f"token={SECRET}\nretries=2\n"
    assert not (host.clone / "copy").exists()
    call("edit_file", path="logs.md", old="We log [redacted]", new="Logs show [redacted]")
    assert (host.clone / "logs.md").read_text() == "Logs show [redacted].\n"


@pytest.mark.slow
def test_one_word_goes_out_as_one_word_past_every_safeguard(world):
    before = f"\ufeffmode = production\r\ntoken = {SECRET}\r\ngreeting = Welcom"
    world.repository.commit("main", {"app.ini": before})
    configure(f'sources.widgets.prepare = "true"\n{PREPARE_ENV}')
    ticket = world.run(
        tool("read_file", path="app.ini"),
        shell("printf 'mode = production\\ntoken = [redacted]\\n' > app.ini && git commit -qam Paste"),
        PUBLISH,
        shell("git reset -q --hard HEAD~"),
        lambda call: tool("write_file", path="app.ini", content=copied(call.results[0]).replace("Welcom", "Welcome")),
        shell("echo production > mode && git add . && git commit -qm 'Greet production'"),
        PUBLISH,
        READY,
    )
    assert "mode = production" in world.results[0]
    assert "`sources.widgets.prepare_env.NPM_TOKEN`" in world.results[2]
    assert SECRET not in world.worker_calls[-1].text
    assert ticket.stage == "person/review"
    changes = world.repository.bare.git("diff", "--numstat", "main", ticket.branch)
    assert changes == "1\t1\tapp.ini\n1\t0\tmode\n"
