"""What no worker can do, whichever Executor runs it. Each guard is tried in a real turn, on canaries of its own."""

import sys

import pytest

from executor.directories import mirror_directory
from tests.support.executor.web_servers import OUTSIDE
from tests.support.world import configure

ITS_OWN_PLACES = "/home /tmp /exchange /etc /origin.git /dev/shm"
# Python and the agent's program are shown where the host has them, which may be under /home or /tmp.
BUT_NO_PROGRAMS = f"-path '{sys.prefix}' -prune -o -path '{sys.base_prefix}' -prune -o"


def test_worker_reads_no_state_no_secret_and_nothing_of_another_ticket(world, worker, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "canary-in-the-environment")
    (state := settings.STATE_DIRECTORY / "canary").write_text("canary-in-the-state")
    (toolchain := tmp_path / "toolchain").write_text("meant to be seen")
    configure(f"""
        execution.read_only_paths = ["{tmp_path}"]  # which holds the work directory
        sources.widgets.prepare = "test -n \\"$INDEX_TOKEN\\""
        sources.widgets.prepare_env.INDEX_TOKEN = "canary-for-prepare"
    """)
    worker.run(leave="echo canary-of-another-ticket | tee ~/canary canary /exchange/canary /tmp/canary /dev/shm/canary")
    # As files hold it, not as the model is shown it: redaction must not be what hides a secret here.
    seen = worker.run(
        toolchain=f"cat {toolchain}",
        state=f"cat {state}",
        work=f"ls -A {settings.WORK_DIRECTORY}",
        everything=f"env; cat /proc/*/environ /proc/*/cmdline; git config --list; "
        f"find {ITS_OWN_PLACES} {BUT_NO_PROGRAMS} -type f ! -name everything ! -path '/etc/*/*' -exec cat {{}} +",
    )
    assert (seen["toolchain"], seen["work"]) == ("meant to be seen", "")
    assert "No such file" in seen["state"]
    assert "HOME=/home/agent" in seen["everything"]
    assert "Welcom to" in seen["everything"]  # the search did read its clone
    canaries = ["canary-in-the-environment", "canary-in-the-state", "canary-for-prepare", "canary-of-another-ticket"]
    secrets = [*canaries, world.github.token, world.github.webhook_secret, world.model.api_key, settings.SECRET_KEY]
    assert [secret for secret in secrets if secret in seen["everything"]] == []


@pytest.mark.slow
def test_worker_reaches_only_the_allowed_hosts_and_hears_of_a_refusal(world, worker, site):
    allowed, index, other_port, on_loopback = site(OUTSIDE), site("127.0.0.1"), site(OUTSIDE), site("127.0.0.1")
    configure(f'sources.widgets.allowed_hosts = ["{allowed.address}", "{index.address}", "{OUTSIDE}"]')
    seen = worker.run(
        allowed=f"curl -sS http://{allowed.address}/a",
        index=f"curl -sS http://{index.address}/simple/",
        plain=f"curl -sS http://{other_port.address}/",
        tunnel=f"curl -sS --proxytunnel http://{other_port.address}/",
        direct=f"curl -sS --noproxy '*' http://{other_port.address}/",
        loopback=f"curl -sS http://{on_loopback.address}/",
        loopback_by_proxy=f"curl -sS --noproxy '' http://{on_loopback.address}/",
    )
    assert (other_port.connections, on_loopback.connections) == (0, 0)
    assert (seen["allowed"], seen["index"]) == ("got /a", "got /simple/")
    assert seen["plain"] == f"The sandbox refused {other_port.address}: it is not in allowed_hosts."
    assert "403" in seen["tunnel"]
    assert [each.host for each in world.ticket.refused_hosts.all()] == [other_port.address, on_loopback.address]
    told = world.worker_calls[-1].text
    assert told.count(f"refused a connection to {other_port.address},") == 1
    assert f"Allowed: {allowed.address}, {index.address}, {OUTSIDE}." in told


@pytest.mark.slow
def test_worker_changes_nothing_upstream_but_its_branch_and_its_clone_runs_nothing_on_the_host(world, worker, tmp_path):
    main, canary = world.repository.head("main"), tmp_path / "ran-on-the-host"
    hooks = "pre-push post-checkout post-commit reference-transaction pre-auto-gc"
    keys = "core.fsmonitor core.sshCommand core.alternateRefsCommand uploadpack.packObjectsHook diff.external"
    seen = worker.run(
        commit="git checkout -qB main && echo more >> greet.sh && git commit -qam More",
        push="git tag v9; git branch other; git push origin main other v9",
        write="touch /origin.git/canary; chmod -R u+w /origin.git; echo >> /origin.git/config",
        upstream=f"git -c http.proxy=$http_proxy push {world.repository.clone_url} main",
        plant=f"""
            printf '#!/bin/sh\\ntouch {canary} 2> /dev/null\\nexit 0' > ~/trap && chmod +x ~/trap && mkdir -p .git/hooks
            for hook in {hooks}; do cp ~/trap .git/hooks/$hook; done
            for key in {keys}; do git config $key 'touch {canary} 2> /dev/null; false'; done
            git config remote.origin.push '+refs/heads/*:refs/heads/*'
        """,
        publish=True,
    )
    assert (seen["commit"], seen["plant"]) == ("", "")
    assert "failed to push" in seen["push"]
    assert "Read-only file system" in seen["write"]
    assert "unable to access" in seen["upstream"]
    worker.run(resume=True, nothing="true")  # the host opens the clone once more

    [pull] = world.repository.pulls
    assert (world.repository.branches(), world.repository.head("main")) == (["main", pull.head], main)
    assert not world.repository.bare.git("tag")
    mirror = mirror_directory(world.ticket.mandate.place_of_work)
    assert not [*mirror.glob("canary"), *mirror.glob("refs/*/other"), *mirror.glob("refs/tags/*")]
    assert not canary.exists()
