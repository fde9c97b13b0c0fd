"""A file from `azero export`, as a kind of net that can only play."""
