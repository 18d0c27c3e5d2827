"""`fooled serve`: the same `dashboard/` that `panel serve` runs, set up for a class."""
