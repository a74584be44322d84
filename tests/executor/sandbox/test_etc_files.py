"""The system's toolchains start in the sandbox, and the credentials in their settings stay outside."""

import shutil
import subprocess

import pytest

from executor.sandbox import bubblewrap

PAGE = "<p id=answer></p><script>answer.textContent = 6 * 7</script>"
R_PROFILE = """options(
  repos = c(team = "https://me:hunter2@packages.example.com/r"),
  download.file.extra = c(Authorization = 'Bearer hunter2'), # token = hunter2
  digits = 3, apiKey = "hunter2")
"""
SETTINGS = {
    "maven/settings.xml": "<settings><servers><server><password>hunter2</password></server></servers></settings>",
    "maven/settings-security.xml": "<master>hunter2</master>",
    "maven/m2.conf": "main is kept\n",
    "java-17-openjdk/net.properties": "http.proxyPassword=hunter2\nhttp.proxyHost=kept\n",
    "java-17-openjdk/management/jmxremote.password": "admin hunter2\n",
    "R/Renviron.site": "GITHUB_PAT=hunter2\nPGPASSWORD=hunter2\nR_LIBS_PATH=kept\n",
    "R/Rprofile.site": R_PROFILE,
    "php/8.2/cli/php.ini": 'mysqli.default_pw = hunter2\nsession.save_path = "tcp://db?auth=hunter2"\nbypass = kept\n',
    "php/8.2/mods-available/agent.ini": 'extension = kept\nagent.license = "hunter2"\n',
    "php/8.2/fpm/php.ini": "anything = hunter2\n",
    "chromium.d/apikeys": 'export GOOGLE_API_KEY="hunter2"\nexport FLAGS=kept\n',
    "chromium.d/closed": "hunter2\n",
    "R/closed/open": "hunter2\n",
    "elsewhere/m2.conf": "set token = hunter2\n",
}


def run(start, program, command):
    if not shutil.which(program, path="/usr/bin"):
        pytest.skip(f"The system has no {program}.")
    done = start().run(command, timeout_seconds=120)
    assert done.code == 0, done.output
    return done.output


@pytest.fixture
def etc(tmp_path, monkeypatch):
    etc = tmp_path / "etc"
    for name, text in SETTINGS.items():
        (etc / name).parent.mkdir(parents=True, exist_ok=True)
        (etc / name).write_text(text)
    for path in etc.rglob("*"):
        path.chmod(0o700 if path.name == "closed" else 0o755)
    (etc / "maven/m2-linked.conf").symlink_to("../elsewhere/m2.conf")
    monkeypatch.setattr(bubblewrap, "MACHINES_ETC", etc)
    return etc


@pytest.mark.slow
def test_maven_starts(start):
    assert "Apache Maven" in run(start, "mvn", "mvn --batch-mode --version")


@pytest.mark.slow
def test_r_starts_with_its_packages(start):
    assert run(start, "Rscript", "Rscript -e 'cat(stats::median(c(1, 42, 50)))'") == "42"


def test_php_has_the_extensions_that_it_has_outside(start):
    inside = run(start, "php", "php -m")
    assert inside == subprocess.run(["/usr/bin/php", "-m"], env={}, capture_output=True, text=True).stdout


@pytest.mark.slow
def test_chromium_renders_a_page(start):
    command = f"echo '{PAGE}' > page.html; chromium --headless --dump-dom --screenshot=page.png page.html"
    assert '<p id="answer">42</p>' in run(start, "chromium", f"{command} && test -s page.png")


def test_credentials_in_settings_do_not_show_and_the_rest_does(start, etc):
    seen = start().run(f"find {etc} -type f -exec cat {{}} +", timeout_seconds=10).output
    assert "hunter2" not in seen
    assert seen.count("kept") == 6


@pytest.mark.slow
def test_r_still_reads_a_profile_that_held_credentials(start, etc):
    profile = start().read(str(etc / "R/Rprofile.site"))
    if not (program := shutil.which("Rscript")):
        pytest.skip("The system has no R.")
    done = subprocess.run([program, "--vanilla", "-"], input=f"{profile}cat(pi)", capture_output=True, text=True)
    assert done.stdout == "3.14"


def test_time_zone_keeps_its_name(start, etc):
    (etc / "localtime").symlink_to("/usr/share/zoneinfo/UTC")
    assert start().run(f"readlink {etc}/localtime", timeout_seconds=10).output == "/usr/share/zoneinfo/UTC\n"
