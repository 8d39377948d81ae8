"""Functions over rule tables: measures, filters, tests, evaluation and recommendation."""
