# cuda if torch finds a GPU that learns faster than the CPU, else cpu.
# Each null comes from that device's own file.
name: auto
workers: null
lanes: null
games_factor: null
batch_factor: null
threads: null
