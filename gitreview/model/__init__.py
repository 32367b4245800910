"""Events, the fold that reads them, views and errors. Pure: no I/O."""
