# A table of line patterns under a few cheap blocks. It runs inside the search, on a CPU.
kind: lines
radius: 2 # it computes only the empty cells this near a stone; 0 computes every cell
