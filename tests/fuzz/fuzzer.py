"""Fuzzes one target with atheris. It goes on after a fault, and keeps the first input for each place that fails.

A short input hides a cost that grows with the square of the length, so half of the time goes to stretched inputs.
"""

import atexit
import os
import re
import resource
import sys
import time
import zlib
from pathlib import Path

import atheris

from tests.fuzz import harness
from tests.support.costly_texts import stretched

PRODUCT = ["superagent", "policy", "sources", "executor", "panel", "h11", "tornado", "html", "_markupbase"]
LONGEST_INPUT = 2048
MOST_SECONDS = 1  # for one input, with the instruments that measure coverage
MOST_MEGABYTES = 50


class Fuzzer:
    def __init__(self, target, seconds, directory):
        self._target, self._seconds, self._directory = target, seconds, directory
        self._started, self._stretching = time.process_time(), 0
        self._inputs = self._long_inputs = 0
        self._faults = {}

    def take(self, data):
        self._inputs += 1
        self._try(data, 0)
        if (spent := time.process_time() - self._started) >= self._seconds:
            self._end(spent)
        if self._stretching < spent / 2:
            self._long_inputs += 1
            self._try(_with_a_fragment(data), self._target.LONGEST)
            self._stretching += time.process_time() - self._started - spent

    def _try(self, template, length):
        before = _peak_megabytes()
        fault = harness.fault_of(self._target, stretched(template, length), MOST_SECONDS)
        fault = fault or ("too much memory" if _peak_megabytes() - before > MOST_MEGABYTES else None)
        if fault and fault not in self._faults:
            self._faults[fault] = file = self._directory / f"finding-{len(self._faults) + 1}"
            file.write_bytes(template if length else stretched(template, 0))

    def _end(self, spent):
        inputs = f"{self._inputs:,} inputs, {self._long_inputs:,} of them also at full length"
        print(f"{inputs}, {spent:.0f} s of processor time, {len(self._faults)} findings")
        for fault, file in self._faults.items():
            print(f"  {fault}: {file}")
        sys.stdout.flush()
        atexit._run_exitfuncs()  # libFuzzer cannot be told to stop, and takes `sys.exit` for a crash
        os._exit(bool(self._faults))


def _with_a_fragment(data):
    if "«".encode() in data and "»".encode() in data:
        return data
    choice = zlib.crc32(data)
    start = choice % (len(data) + 1)
    end = start + 1 + (choice >> 16) % (1 << (choice >> 29))
    return b"".join([data[:start], "«".encode(), data[start:end], "»".encode(), data[end:]])


def _peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def main(name, seconds, directory):
    with atheris.instrument_imports(include=PRODUCT):
        harness.set_up()
        target = harness.load(name)
    (corpus := directory / "corpus").mkdir(exist_ok=True)
    seeds = harness.seeds_of(target)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed[:LONGEST_INPUT])
    # A regular expression shows no coverage, so the words that it looks for must come from the seeds.
    words = {word for seed in seeds for word in re.findall(rb"\w{2,30}|[^\w\s]{1,6}", seed)}
    quoted = ("".join(f"\\x{byte:02x}" for byte in word) for word in sorted(words))
    (directory / "words").write_text("".join(f'"{word}"\n' for word in quoted))
    target.run(stretched(seeds[0], 0))
    harness.cap_memory(20 * MOST_MEGABYTES)
    options = [f"-dict={directory}/words", f"-max_len={LONGEST_INPUT}", f"-artifact_prefix={directory}/"]
    atheris.Setup([name, *options, "-timeout=300", str(corpus)], Fuzzer(target, seconds, directory).take)
    atheris.Fuzz()


main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
