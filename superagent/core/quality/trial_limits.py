"""How far back a Trial reads and how much it spends. The command line needs these before Django is set up."""

USUAL_DAYS, MOST_DAYS = 30, 3650
USUAL_USD, MOST_USD = 2, 10_000
