"""The nets, their evaluators and the checkpoint file."""
