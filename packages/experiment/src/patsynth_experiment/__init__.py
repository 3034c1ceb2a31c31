"""Arms, training runs, selection, the verdict, studies and the report."""
