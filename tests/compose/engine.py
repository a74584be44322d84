"""The `docker` commands of a compose project that shares nothing with a real installation on the same engine."""

import json
import os
import subprocess

NAME = "superagent-compose-test"
# Of this shell's variables, only what `docker` itself needs gets through, so that no real key or address does.
KEPT = ("PATH", "HOME", "SSH_AUTH_SOCK", "XDG_", "DOCKER_", "BUILDX_", "BUILDKIT_")


class Failure(Exception):
    pass


def expect(holds, otherwise):
    if not holds:
        raise Failure(otherwise)


def environment():
    return {name: value for name, value in os.environ.items() if name.startswith(KEPT)}


def docker(*arguments, given=b"", variables=None, check=True):
    """Runs `docker` to its end. Its output is bytes, as a backup is among it."""
    command = ["docker", *map(str, arguments)]
    done = subprocess.run(command, input=given, env=environment() | (variables or {}), capture_output=True)
    said = (done.stdout + done.stderr).decode(errors="replace")
    expect(not (check and done.returncode), f"`{' '.join(command)}` ended with {done.returncode}:\n{said[-6000:]}")
    return done


def is_on_this_machine():
    endpoint = docker("context", "inspect", "--format={{.Endpoints.docker.Host}}").stdout
    return endpoint.startswith(b"unix://")


def volumes():
    return set(docker("volume", "ls", "--quiet").stdout.decode().split())


class Project:
    def __init__(self, checkout, env_file, overrides=()):
        self.checkout, self.env_file, self.overrides = checkout, env_file, overrides

    def with_override(self, file):
        return Project(self.checkout, self.env_file, [*self.overrides, file])

    def compose(self, *arguments, **options):
        files = [f"--file={each}" for each in (self.checkout / "docker-compose.yml", *self.overrides)]
        return docker("compose", f"--project-name={NAME}", f"--env-file={self.env_file}", *files, *arguments, **options)

    def text(self, *arguments, **options):
        return self.compose(*arguments, **options).stdout.decode().strip()

    def up(self, *arguments, **options):
        return self.compose("up", "--detach", "--wait", "--no-build", *arguments, **options)

    def superagent(self, service, *arguments):
        return self.text("exec", "-T", service, "superagent", *arguments)

    def containers(self, *services):
        """What `docker inspect` says of each, in the order of their names."""
        found = json.loads(docker("inspect", *self.text("ps", "--all", "--quiet", *services).split()).stdout)
        return sorted(found, key=lambda each: each["Name"])
