"""How far back a Trial reads and how much it spends. The command line needs these before Django is set up."""

USUAL_DAYS, MOST_DAYS = 30, 3650
USUAL_USD, MOST_USD = 2, 10_000
# A model of unknown price is bounded by this many tokens for each dollar of the limit.
TOKENS_PER_USD = 4_000_000
