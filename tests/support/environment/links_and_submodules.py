"""This makes commits with links and submodules, which the stand-in's own `commit` cannot."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Pin:
    commit: str


def commit(bare, files, branch="main"):
    """Add a commit to a bare repository, and return it. A new branch starts from main. None deletes a path."""
    heads = bare.heads()
    stream = f"commit refs/heads/{branch}\nmark :1\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
    if parent := heads.get(branch, heads.get("main")):
        stream += f"from {parent}\n"
    for path, content in files.items():
        match content:
            case None:
                stream += f"D {path}\n"
            case Pin(sha):
                stream += f"M 160000 {sha} {path}\n"
            case Link(text) | str(text):
                mode = 120000 if isinstance(content, Link) else 644
                stream += f"M {mode} inline {path}\ndata {len(text.encode())}\n{text}\n"
    return bare.git("fast-import", "--quiet", stdin=f"{stream}\nget-mark :1\n".encode()).strip()
