"""What keeps a Feishu Source from working, as far as that can be told without calling Feishu."""

from collections.abc import Iterator

from policy import standing, versions
from sources.feishu.causes import FeishuCause
from sources.feishu.client import quota
from sources.feishu.long_connection import heartbeat
from sources.feishu.settings import all_settings, long_connections
from superagent.core import allowed_list_sync
from superagent.core.ports.source_kind import Trouble


def troubles() -> Iterator[Trouble]:
    yield from allowed_list_sync.troubles("feishu")
    for source in long_connections():
        if why := heartbeat.why_down(source):
            yield Trouble(FeishuCause.CONNECTION_DOWN(source=source), why)
    for source, settings in all_settings().items():
        if settings.enabled:
            yield from quota.troubles(settings)
        never_seen = standing.unpinned(versions.current().policy, source) if settings.enabled else []
        if names := [entry for entry in never_seen if not entry.startswith(("ou_", "cli_"))]:
            what = FeishuCause.NAMES_IN_LISTS(source=source, names=", ".join(names))
            yield Trouble(what, FeishuCause.LIST_OPEN_IDS())
