"""Read the changes, give a verdict, publish, and check the verdicts."""
