// Gives each word the clusters of the words beside it. At the sentence's edge there is none, and so no feature.
for token in tokens {
    token.set_feature("NextCluster", (token + 1).cluster);
    token.set_feature("PreviousCluster", (token - 1).cluster);
}
