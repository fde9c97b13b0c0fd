# @package _global_
# docs/speed.md has what this is worth to the line net.
recipe: { value_blend: 0.3 }
