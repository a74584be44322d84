"""Running set-up in a sandbox: the detected steps, or the operator's `prepare`."""
