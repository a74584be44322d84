"""A Redis for this installation alone: no port, nothing on disk, and a socket that only this user can reach."""

import os
import shutil
from pathlib import Path

from click import ClickException


def redis_command(socket: Path) -> list[str]:
    if not (program := shutil.which("redis-server") or shutil.which("valkey-server")):
        raise ClickException("Neither redis-server nor valkey-server is installed. Install one, or set REDIS_URL.")
    directory = socket.parent
    directory.mkdir(mode=0o700, exist_ok=True)
    # It may be in /tmp, where another user could have made it first.
    if directory.lstat().st_uid != os.geteuid():
        raise ClickException(f"{directory} belongs to another user. Remove it, or set REDIS_URL.")
    return [
        *(program, "--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "700"),
        *("--save", "", "--appendonly", "no"),
        *("--dir", str(directory), "--logfile", "redis.log", "--loglevel", "warning"),
    ]
