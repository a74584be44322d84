"""`superagent try`: one request, a real model and a local repository, in a throwaway installation."""
