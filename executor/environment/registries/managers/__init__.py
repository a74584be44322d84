"""Reading which registries the executor's own package managers use, with one module for each ecosystem."""
