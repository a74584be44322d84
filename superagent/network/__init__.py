"""How this machine reaches other hosts: through which proxy, and trusting which certificate authorities."""
