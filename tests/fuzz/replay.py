"""Runs the named targets on their seeds at full length, and prints each fault. It needs no fuzzer."""

import sys

from tests.fuzz import harness
from tests.support.costly_texts import stretched

MOST_MEGABYTES = 50
MOST_SECONDS = 2  # of processor time, which is many times what any seed takes

harness.set_up()
for name in sys.argv[1:]:
    target = harness.load(name)
    seeds = harness.seeds_of(target)
    target.run(stretched(seeds[0], 0))  # loads what is loaded on first use
    harness.cap_memory(MOST_MEGABYTES)
    for seed in seeds:
        if fault := harness.fault_of(target, stretched(seed, target.LONGEST), MOST_SECONDS):
            print(f"{name}: {fault} for {seed.decode(errors='replace')[:100]!r}", flush=True)
    harness.cap_memory(100 * MOST_MEGABYTES)
