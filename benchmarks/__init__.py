"""Commands that measure the product against its targets. CI does not run them."""
