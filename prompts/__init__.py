"""What the models are told. No prompt changes what code enforces."""
