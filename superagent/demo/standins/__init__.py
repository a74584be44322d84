"""Loopback stand-ins for outside services, shared by the demo and the tests.

They use only the standard library and import no product code, so they cannot share the product's mistakes.
"""
