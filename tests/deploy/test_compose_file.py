"""What can be known of docker-compose.yml without an engine. `scripts/compose-test` does the rest."""

from pathlib import Path

import pytest
import yaml

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]
ROLES = [name for name, service in SERVICES.items() if "build" in service]
PROXY_VARIABLES = {
    spell(f"{name}_proxy") for name in ("http", "https", "all", "no") for spell in (str.lower, str.upper)
}


@pytest.mark.parametrize("name", SERVICES)
def test_service_has_limits_and_a_log_that_rotates(name):
    service = SERVICES[name]

    assert service["mem_limit"]
    assert service["pids_limit"] > 0
    assert {"max-size", "max-file"} <= service["logging"]["options"].keys()
    assert "no-new-privileges:true" in service["security_opt"]
    assert "seccomp=unconfined" not in service["security_opt"]


@pytest.mark.parametrize("name", ROLES)
def test_role_and_its_build_get_the_proxy_and_the_authority(name):
    service = SERVICES[name]

    assert service["environment"].keys() & service["build"]["args"].keys() >= PROXY_VARIABLES
    assert service["secrets"] == service["build"]["secrets"] == ["ca"]
    assert service["environment"]["SUPERAGENT_CA_FILE"] == "/run/secrets/ca"
