"""A page as rows of styled text, and a cursor in them. Nothing here knows of the screen."""
