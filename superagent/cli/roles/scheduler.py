"""The scheduler role, which starts the recurring work and then sweeps for work that is due."""

import signal
import threading

from superagent.cli.roles import feishu
from superagent.core import polling
from superagent.work.lease import stopping
from superagent.work.sweep import sweep_until_stopped
from superagent.work.wake import wake


def run(*, with_feishu: bool) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    if with_feishu:
        threading.Thread(target=feishu.run, args=[stopping]).start()
    try:
        wake("clean", "volume")  # from here on these keep themselves due
        wake("prune", "records")
        polling.catch_up()
        sweep_until_stopped()
    finally:
        stopping.set()
