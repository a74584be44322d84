"""The Celery application. Its messages carry no work and no result: each only wakes a Celery process."""

import re

from celery import Celery
from django.conf import settings

BROKER_URL = re.sub("^unix://", "redis+socket://", settings.REDIS_URL)

app = Celery("superagent", broker=BROKER_URL, include=["superagent.work.tasks"], fixups=[])
app.conf.update(
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"global_keyprefix": settings.REDIS_PREFIX, "socket_keepalive": True},
    task_acks_late=False,
    task_ignore_result=True,
    worker_disable_prefetch=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)

# Messages are sent through an application of their own, which gives up at once: a webhook must not wait for Redis.
_IMPATIENT = {"socket_timeout": 0.3, "socket_connect_timeout": 0.3, "max_retries": 0}
sender = Celery(broker=BROKER_URL, fixups=[], set_as_current=False)
sender.conf.broker_transport_options = app.conf.broker_transport_options | _IMPATIENT
