"""Worker processes, their queue of tasks, and the signals that stop them."""
