"""Running one input through a target, under a cap on memory and processor time, in a process that reaches nothing.

A target is a module of `tests.fuzz.targets`. Its `run(data)` raises nothing for any bytes. Its `SEEDS` are templates,
as in `tests.support.costly_texts`, which are stretched to `LONGEST` characters. What the fuzzer finds becomes a seed.
"""

import os
import pkgutil
import resource
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

import django
from django.core.management import call_command

TARGETS = [module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("targets"))])]
ROOT = Path(__file__).parents[2]


class TooSlow(BaseException):
    pass


def set_up():
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "TEST_DATABASE": "sqlite"}
    django.setup()
    call_command("migrate", "config", verbosity=0)
    sys.addaudithook(_refuse_the_network)
    signal.signal(signal.SIGPROF, _interrupt)


def load(name):
    return import_module(f"tests.fuzz.targets.{name}")


def seeds_of(target):
    return [each if isinstance(each, bytes) else each.encode() for each in target.SEEDS]


def cap_memory(megabytes):
    """From now on the process can take only this much more."""
    used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + megabytes * 10**6, resource.RLIM_INFINITY))


def fault_of(target, data, seconds):
    """Returns what went wrong and where, or None. `seconds` is processor time."""
    started = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            target.run(data)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # noqa: BLE001 - a native library's panic is no Exception
        ours = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(str(ROOT))]
        frame = [each for each in ours if ".venv" not in each.filename and each.filename != __file__][-1:] or ours
        return f"{type(error).__name__} at {Path(frame[0].filename).relative_to(ROOT)}:{frame[0].lineno}"
    return "TooSlow" if time.process_time() - started > 2 * seconds else None


def _interrupt(*_):
    raise TooSlow


def _refuse_the_network(event, arguments):
    """No name is looked up, and a connection goes only to a listener of this process."""
    if event in {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.sendto"}:
        raise RuntimeError(f"A target must not call {event}.")
    if event == "socket.bind":
        _bound.append(arguments[0])
    if event == "socket.connect" and arguments[1] not in [each.getsockname() for each in _bound if each.fileno() >= 0]:
        raise RuntimeError("A target must not connect.")


_bound = []
