"""Code as branches hold it: their commits, and making, switching to and sending them."""
