"""A server that stands between GitHub and the web role, and drops, repeats and reorders webhooks."""

import random
import threading
from collections import Counter
from contextlib import suppress

import requests

from superagent.demo.standins.exchange import Response
from superagent.demo.standins.server import StandIn

# The seconds after which each copy is sent.
FATES = {"delivered": [0], "dropped": [], "doubled": [0, 0], "repeated": [0, 7], "late": [4]}
WEIGHTS = [10, 3, 2, 2, 3]


class Courier(StandIn):
    """Like GitHub, the courier never tries again when the web role gives no answer."""

    def __init__(self, seed, target):
        super().__init__()
        self._dice, self._target, self._timers = random.Random(f"{seed} webhooks"), target, []
        self.fates = Counter()

    def respond(self, request):
        [fate] = self._dice.choices(list(FATES), WEIGHTS)
        self.fates[fate] += 1
        for seconds in FATES[fate]:
            (timer := threading.Timer(seconds, self._send, [request])).start()
            self._timers.append(timer)
        return Response(200)

    def word(self, request, refusal):
        return Response(refusal.status)

    def stop(self):
        super().stop()
        for timer in self._timers:
            timer.cancel()
            timer.join()

    def _send(self, request):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        with suppress(requests.RequestException), requests.Session() as http:
            http.trust_env = False
            http.post(self._target, request.body, headers=headers, timeout=10)
