"""The gate: a protected branch moves only by reviewed changes, and any clone can prove it."""
