"""Runs a command under deploy/seccomp.json. Like Docker's runtime, it has libseccomp compile the rules."""

import ctypes
import json
import os
import sys
from pathlib import Path

PROFILE = json.loads((Path(__file__).parents[2] / "deploy" / "seccomp.json").read_text())
ACTIONS = {"SCMP_ACT_ALLOW": 0x7FFF0000, "SCMP_ACT_ERRNO": 0x00050000 | PROFILE["defaultErrnoRet"]}
OPERATORS = {"SCMP_CMP_EQ": 4, "SCMP_CMP_MASKED_EQ": 7}
UNKNOWN = -1


class Comparison(ctypes.Structure):
    _fields_ = [("index", ctypes.c_uint), ("op", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64)]


def main():
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ACTIONS[PROFILE["defaultAction"]]))
    for rule in PROFILE["syscalls"]:
        tests = [(e["index"], OPERATORS[e["op"]], e["value"], e.get("valueTwo", 0)) for e in rule.get("args", [])]
        array = (Comparison * len(tests))(*tests)
        for name in rule["names"]:
            if (call := library.seccomp_syscall_resolve_name(name.encode())) != UNKNOWN:  # Docker skips these too
                assert not library.seccomp_rule_add_array(context, ACTIONS[rule["action"]], call, len(tests), array)
    assert not library.seccomp_load(context)
    os.execvp(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
