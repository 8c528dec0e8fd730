"""Results on disk: the result model, the folder layout and the run manifest."""
