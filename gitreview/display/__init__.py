"""What the front ends share: wording, syntax colour and a diff's layout. Nothing here prints."""
