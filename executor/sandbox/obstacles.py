"""Why bubblewrap did not start. A cause is named only if bubblewrap's words and the machine's state both show it."""

import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

PROC = Path("/proc")
OLDEST = "0.4"
GUIDE = "See docs/guides/deploy.md#what-the-sandbox-needs."
ON_THE_HOST = "On the machine itself, which under Docker is the host and not the container, run"

NOT_INSTALLED = f"bubblewrap is not installed. Install the package bubblewrap. {GUIDE}"
TOO_OLD = "{version} is too old. Install bubblewrap {oldest} or newer."
SWITCHED_OFF = (
    f"User namespaces are switched off, as {{name}} is 0. {ON_THE_HOST} `sudo sysctl {{name}}={{value}}`, "
    "and keep that setting in /etc/sysctl.d."
)
RESTRICTED = (
    "AppArmor restricts user namespaces, as on Ubuntu 24.04: kernel.apparmor_restrict_unprivileged_userns is 1. "
    f"{ON_THE_HOST} this in Superagent's checkout: "
    "`sudo cp deploy/apparmor/superagent /etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/superagent`."
)
FILTERED = (
    "A seccomp filter, such as a container's default one, refuses a system call that bubblewrap needs. "
    "Give the container the security_opt of the executor in docker-compose.yml, or lift the service's filter."
)
CONFINED = (
    "The AppArmor profile {profile} confines this process. "
    "Give the container the security_opt of the executor in docker-compose.yml."
)
MASKED = (
    "Parts of /proc are masked, so the kernel gives the sandbox no /proc of its own. "
    "Give the container the security_opt systempaths=unconfined, or lift the service's protection of /proc."
)

# Each sysctl that forbids user namespaces at 0, with how bubblewrap then fails and a value that allows them.
SWITCHES = {
    "user.max_user_namespaces": ("namespace failed.*(ENOSPC|No space left)", 15000),
    "kernel.unprivileged_userns_clone": ("No permissions to creat", 1),
}
# A seccomp filter answers EPERM. AppArmor answers EACCES, or withholds the capabilities of a new user namespace.
BY_SECCOMP = "No permissions to creat|(namespace failed|make / slave|pivot_root|sethostname).*Operation not permitted"
BY_APPARMOR = "(namespace failed|make / slave|[ug]id map|setgroups).*Permission denied|loopback: Failed RTM_"


def explained(said: str) -> str:
    """Returns what bubblewrap said, followed by the cause and its remedy if those are known."""
    cause = _cause(said)
    return f"{said.rstrip('.')}. {cause} {GUIDE}" if cause else said


def _cause(said: str) -> str:
    if "Unknown option" in said:
        return _too_old()
    for name, (words, value) in SWITCHES.items():
        if re.search(words, said) and _sysctl(name) == "0":
            return SWITCHED_OFF.format(name=name, value=value)
    if re.search(BY_SECCOMP, said) and re.search(r"^Seccomp:\s*2", _read("self/status"), re.MULTILINE):
        return FILTERED
    if re.search(BY_APPARMOR, said):
        label = _read("self/attr/apparmor/current") or _read("self/attr/current")
        if label.endswith(" (enforce)"):
            return CONFINED.format(profile=label.removesuffix(" (enforce)"))
        if _sysctl("kernel.apparmor_restrict_unprivileged_userns") == "1":
            return RESTRICTED
    if re.search("mount proc.*Operation not permitted", said) and _is_proc_masked():
        return MASKED
    return ""


def _too_old() -> str:
    asked = subprocess.run([shutil.which("bwrap") or "bwrap", "--version"], capture_output=True, text=True)
    version = asked.stdout.strip() or "This bubblewrap"
    is_old = [int(each) for each in re.findall(r"\d+", version)] < [int(each) for each in OLDEST.split(".")]
    return TOO_OLD.format(version=version, oldest=OLDEST) if is_old else f"{version} lacks it. Install a newer one."


def _is_proc_masked() -> bool:
    """Whether something is mounted over a part of /proc. The kernel keeps an empty directory for binfmt_misc."""
    return bool(re.search(r"^(\S+ ){4}/proc/(?!sys/fs/binfmt_misc)", _read("self/mountinfo"), re.MULTILINE))


def _sysctl(name: str) -> str:
    return _read(f"sys/{name.replace('.', '/')}")


def _read(name: str) -> str:
    with suppress(OSError):
        return (PROC / name).read_text(errors="replace").strip("\0\n")
    return ""
