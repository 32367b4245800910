"""The files as someone sees them, and the anchors that tie threads to them."""
