"""Other tools' files: the `.review/` folder, SARIF and Markdown."""
