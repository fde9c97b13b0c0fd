"""tqdm's progress bar, for use by one process."""

import threading

from tqdm import tqdm


class ProgressBar(tqdm):
    """tqdm's usual lock is a named semaphore, on macOS and from Python 3.14 on.

    A killed run would leave that behind, and Python would warn of it.
    """


ProgressBar.set_lock(threading.RLock())
