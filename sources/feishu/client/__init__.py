"""Calling Feishu's API: tokens, the rate limit and failures."""
