"""Who plays the self-play jobs: this machine's cores, or a Ray cluster."""
