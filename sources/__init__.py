"""The kinds of Source. Each is one folder here and one line of `SOURCE_KINDS` in the settings."""
