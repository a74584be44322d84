"""`scripts/compose-test`. On this side it needs only `docker` and the standard library."""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.compose import engine, safe_defaults
from tests.compose.engine import NAME, Failure, Project, docker
from tests.compose.remote import ROOT, Remote
from tests.compose.story import Story

OVERRIDES = Path(__file__).with_name("overrides")
NETWORK = f"{NAME}-network"
# The build needs this machine's own way out. The installation is given the test's.
FOR_THE_BUILD = {"http_proxy", "https_proxy", "all_proxy", "no_proxy", "superagent_ca_file"}
# Each has characters that an address, a shell or compose could take for their own.
PASSWORDS = {name: f"{secrets.token_hex(24)} @/:#%$" for name in ("SUPERAGENT_SECRET_KEY", "POSTGRES_PASSWORD")}
STARTED = time.monotonic()


def options():
    parser = argparse.ArgumentParser(prog="scripts/compose-test", description="Tests docker-compose.yml on an engine.")
    parser.add_argument("--upgrade-from", metavar="COMMIT", help="begin with that commit's installation, and upgrade")
    parser.add_argument("--no-build", action="store_true", help="use the images of an earlier run")
    parser.add_argument("--file", type=Path, action="append", default=[], help="one more compose file to lay over it")
    return parser.parse_args()


def say(text):
    print(f"{time.monotonic() - STARTED:5.0f} s  {text}", flush=True)


def build(project):
    say(f"Building the images of {project.checkout}.")
    project.compose(
        "build", variables={key: value for key, value in os.environ.items() if key.lower() in FOR_THE_BUILD}
    )


def write_settings(file, **more):
    settings = PASSWORDS | {"SUPERAGENT_LISTEN": "127.0.0.1:"} | more  # the engine picks a free port
    file.write_text("".join(f"{name}='{value}'\n" for name, value in settings.items()))


def run(chosen, directory, cleanup):
    say(docker("version", "--format=Docker Engine {{.Server.Version}}").stdout.decode().strip())
    overrides = [OVERRIDES / "network.yml", *(each.resolve() for each in chosen.file)]
    if not engine.is_on_this_machine():
        overrides.append(OVERRIDES / "remote-engine.yml")
    project = Project(ROOT, directory / ".env", overrides)
    write_settings(project.env_file)
    project.compose("down", "--volumes")  # of a run that was killed
    volumes_before = engine.volumes()
    if not chosen.no_build:
        build(project)

    docker("network", "create", NETWORK, check=False)
    cleanup.callback(docker, "network", "rm", NETWORK, check=False)
    image = f"{NAME}-web"
    outside = cleanup.enter_context(Remote("outside", image, NETWORK, "tests.compose.inside.outside:Outside"))
    person = cleanup.enter_context(Remote("person", image, "host", "tests.compose.inside.person:Person"))
    authority = directory / "company-ca.pem"
    authority.write_text(outside.authority())
    proxy = outside.proxy_url(outside.name)
    company = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "SUPERAGENT_CA_FILE": authority}
    write_settings(project.env_file, **company, COMPANY_CA=authority.read_text())
    cleanup.callback(project.compose, "down", "--volumes")

    story = Story(project, outside, person)
    try:
        if chosen.upgrade_from:
            upgrade(story, chosen.upgrade_from, directory / "earlier")
        else:
            install(story)
        use(story, volumes_before)
        write_settings(project.env_file, COMPANY_CA=authority.read_text())
        story.start()
        say("It starts without a proxy or a private CA too.")
        said = story.forbid_the_sandbox(OVERRIDES / "no-sandbox.yml")
        say(f"Under Docker's own profiles the executor is unhealthy. {said}")
    except Failure:
        print(project.text("logs", "--no-color", "--tail=15", check=False), file=sys.stderr)
        raise


def install(story):
    story.start()
    say("`up --wait` ended with 0.")
    story.create_the_first_account()
    say("The one-time link made the first account.")
    story.configure()
    say("The configuration is applied.")


def upgrade(story, commit, checkout):
    checkout.mkdir()
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x", "-C", checkout], input=archive, check=True)
    now = story.project
    story.project = Project(checkout, now.env_file, [*now.overrides, OVERRIDES / "earlier-release.yml"])
    build(story.project)
    install(story)
    ticket = story.leave_a_ticket_open()
    say(f"{commit} has opened a pull request.")

    story.project = now
    now.compose("rm", "--stop", "--force", "--volumes")  # the changelog's step
    story.start()
    story.go_on_with(ticket)
    say("After the upgrade, the session, the token and the secrets work, and the Ticket went on in its directory.")


def use(story, volumes_before):
    safe_defaults.check(story.project, volumes_before)
    say("Limits, log rotation, the seccomp profile and Redis's password are in force, with two volumes.")
    story.ask_the_doctor()
    say("`doctor` passes, through a proxy with a password and a private CA.")
    ticket = story.get_a_verified_pull_request()
    say("A webhook became a pull request, verified and proven, with screens.")
    story.open_the_preview(ticket)
    say("Its preview answers at the published port.")
    versions = story.work_on_a_second_executor()
    say(f"A second executor worked on an overlay of the same layer, with: {'; '.join(versions)}.")
    say(f"A restore brought back all {story.back_up_and_restore()} rows.")


def main():
    chosen = options()
    try:
        with ExitStack() as cleanup:
            run(chosen, Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix=f"{NAME}-"))), cleanup)
    except (Failure, FileNotFoundError, subprocess.CalledProcessError) as failure:
        sys.exit(f"Failed: {failure}")
    say("Passed.")


main()
