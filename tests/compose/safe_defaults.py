"""What `docker inspect` and a look inside must show of an installation in which nobody has set anything."""

from tests.compose import engine
from tests.compose.engine import NAME, expect

# keyctl, bpf and io_uring_setup. With these arguments a kernel that has them gives another error than ENOSYS.
REFUSED_CALLS = """
import ctypes, errno, os
libc = ctypes.CDLL(None, use_errno=True)
for number in {"x86_64": (250, 321, 425), "aarch64": (219, 280, 425)}[os.uname().machine]:
    libc.syscall(number, -1, 0, 0)
    print(errno.errorcode[ctypes.get_errno()])
"""


def check(project, volumes_before):
    for container in project.containers():
        name, settings = container["Name"], container["HostConfig"]
        expect(settings["Memory"] > 0, f"{name} has no limit on memory.")
        expect((settings["PidsLimit"] or 0) > 0, f"{name} has no limit on processes.")
        expect("max-size" in settings["LogConfig"]["Config"], f"The log of {name} does not rotate.")
        expect(not (settings["Privileged"] or settings["CapAdd"]), f"{name} has extra privileges.")
        expect(not settings["PortBindings"] or "-web-" in name, f"{name} publishes a port.")
    made = engine.volumes() - volumes_before
    expect(made == {f"{NAME}_database", f"{NAME}_work"}, f"The new volumes are {sorted(made)}.")
    answer = project.text("exec", "-T", "redis", "env", "-u", "REDISCLI_AUTH", "redis-cli", "ping")
    expect("NOAUTH" in answer, f"Without a password, Redis answers {answer}.")
    errors = project.text("exec", "-T", "executor", "python3", "-c", REFUSED_CALLS).split()
    expect(errors == ["ENOSYS"] * 3, f"The seccomp profile is not in force: the calls ended with {errors}.")
