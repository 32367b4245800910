"""What every use case needs: the context, the writer, look-ups and building views."""
