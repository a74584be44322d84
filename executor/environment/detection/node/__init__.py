"""Node projects, by npm, pnpm or Yarn."""
