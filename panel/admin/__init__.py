"""The pages under /admin/: the configuration, people, tokens, the audit record and the first run."""
