# A table of line patterns under a few cheap blocks. It runs inside the search, on a CPU.
kind: lines
