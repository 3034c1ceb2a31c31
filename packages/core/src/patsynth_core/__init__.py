"""Documents, splits, embeddings and the memo: what every other member builds on."""
