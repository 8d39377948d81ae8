"""Executors: where SON's passes run."""
