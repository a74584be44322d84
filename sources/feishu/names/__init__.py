"""People's names, which Feishu's events leave out."""
