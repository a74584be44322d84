"""How long stored work that failed or was postponed waits before it runs again."""

FIRST_RETRY_SECONDS = 2
LONGEST_RETRY_SECONDS = 60


def seconds_until_retry(failures: int) -> float:
    return min(FIRST_RETRY_SECONDS * 2.0 ** min(failures, 10), LONGEST_RETRY_SECONDS)
