"""The `.review/` folder of the CodeReview.json extension, in both directions."""
