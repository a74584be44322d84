"""The model's part of an Eval: the call, and the shapes that its answer may take."""
