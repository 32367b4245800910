"""`git review web`: reviews in the browser, served on loopback."""
