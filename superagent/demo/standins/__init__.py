"""Loopback stand-ins for outside services, shared by the demo and the tests.

They import no product code, and none of the product's client libraries, so they cannot share the product's mistakes.
"""
