"""Baskets that do not fit in this process's memory: kept on disk or on a cluster, and mined there by SON."""
