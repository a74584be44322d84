"""GitHub's JSON and Markdown, read into our values and written from them. Nothing here makes a call."""
