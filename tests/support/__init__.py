"""What tests share: factories, servers and scripted models. No test module imports another."""
