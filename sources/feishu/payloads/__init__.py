"""Feishu's JSON and markup, read into our values and written from them. Nothing here makes a call."""
