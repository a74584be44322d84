from superagent.work.lease import Lease


def run_stored(lease: Lease) -> None:
    raise NotImplementedError
