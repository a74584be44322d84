"""The scheduler role, which starts the recurring work and then sweeps for work that is due."""

import signal
import threading

from superagent.cli.roles import feishu
from superagent.core import polling
from superagent.ops.clock import ClockWatch
from superagent.work.database_outage import write_when_possible
from superagent.work.lease import stopping
from superagent.work.sweep import sweep_until_stopped
from superagent.work.wake import wake


def run(*, with_feishu: bool) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    if with_feishu:
        threading.Thread(target=feishu.run, args=[stopping]).start()
    try:
        write_when_possible(_start_recurring_work)
        sweep_until_stopped(before_each=ClockWatch().look)
    finally:
        stopping.set()


def _start_recurring_work() -> None:
    wake("clean", "volume")  # from here on these keep themselves due
    wake("prune", "records")
    polling.catch_up()
