"""Detecting Node projects that use npm, pnpm or Yarn."""
