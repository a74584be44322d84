"""The kinds of Source, each in a folder of its own. `docs/internals/adding-a-source.md` lists what a kind needs."""
