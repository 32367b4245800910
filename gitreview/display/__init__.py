"""What the front ends share: wording, and which lexer colours a file. Nothing here prints."""
