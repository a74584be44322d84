"""Feishu and Lark: one app's bot is one Source."""
