"""Turn reviews into HTML. Everything that anyone wrote is escaped here or by a template."""
