"""How many fixes a rehearsal takes and how far it looks. The command line needs these before Django is set up."""

USUAL_CASES, MOST_CASES = 10, 200
USUAL_USD = 10
MOST_COMMITS = 2000  # of the default branch, from its tip
PROOFS_PER_CASE, FEWEST_PROOFS = 4, 20  # how many commits the host tries to prove before it makes do with fewer cases
MOST_CODE_LINES = 500  # added and deleted, outside tests, lock files and documents
