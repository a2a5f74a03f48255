//! Word clusters from unlabelled text, and parser features from word clusters.
