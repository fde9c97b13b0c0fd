"""From the words after `azero train`, through Hydra, to a run or a sweep."""
