"""What the gate decides by, and the decision itself. Nothing here does input or output."""
