"""How many fixes a rehearsal takes and how far it looks. The command line needs these before Django is set up."""

USUAL_CASES, MOST_CASES = 10, 200
USUAL_USD = 10
MOST_COMMITS = 2000  # of the default branch, from its tip
PROOFS_PER_CASE, FEWEST_PROOFS = 4, 20  # how many commits the host tries to prove before it makes do with fewer cases
# A larger commit is no fix. Lock files and documents are not counted, nor are the lines of tests.
MOST_CODE_LINES, MOST_FILES = 500, 20
