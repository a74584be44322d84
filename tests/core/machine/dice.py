class Dice:
    """Weighted choices that Hypothesis makes. Its own strategies take no weights, so these are biased coins."""

    def __init__(self, data):
        self._data = data.conjecture_data

    def chance(self, probability):
        return self._data.draw_boolean(probability)

    def weighted(self, weights):
        """One key of a mapping from options to their weights."""
        options = [option for option, weight in weights.items() if weight]
        while len(options) > 1:
            first, second = options[: len(options) // 2], options[len(options) // 2 :]
            share = sum(map(weights.get, second)) / sum(map(weights.get, options))
            options = second if self.chance(share) else first
        return options[0]

    def pick(self, options):
        return options[self.weighted(dict.fromkeys(range(len(options)), 1))]
