"""The pages of rehearsals: the list, one run, one case, and two runs side by side."""
