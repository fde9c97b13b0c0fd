"""The nets. `kind.py` has the interface, and each kind of net has a folder."""
