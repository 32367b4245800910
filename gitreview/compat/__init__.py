"""The commands of myk-claude-tools, with its flags, files and JSON, over our store."""
