"""These functions make and inspect a local git repository, such as a user's own checkout."""

import subprocess

from superagent.demo.standins.github.git.bare import environment


def git(directory, *arguments):
    command = ["git", "-C", directory, "-c", "user.name=Alice", "-c", "user.email=alice@example.com", *arguments]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, check=True).stdout.strip()


def commit(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    git(directory, "add", ".")
    git(directory, "commit", "-m", f"Write {', '.join(files)}")


def new_repository(directory, files):
    directory.mkdir()
    git(directory, "init", "--initial-branch=main")
    commit(directory, files)
    return directory


def state_of(directory):
    """Every file's bytes and time, but for git's objects and the agent's branches."""
    files = {str(path.relative_to(directory)): path for path in directory.rglob("*") if path.is_file()}
    kept = (name for name in files if not name.startswith(".git/objects/") and "refs/heads/superagent" not in name)
    return {name: (files[name].read_bytes(), files[name].stat().st_mtime_ns) for name in kept}
