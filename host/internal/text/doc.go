// Package text turns what exercises and concepts say into the features that a model reads.
//
//	items -> one text each -> the provider's vectors -> the basis -> features
//
// An exercise stands as its text followed by its concepts' names, and a concept as its name. The embedder plugin
// makes the vectors. [Source.Fit] finds their principal components at training and returns them as a [Basis],
// which is stored with the model; [Source.Features] puts later exercises and concepts on the same axes.
//
// The same items give the same bits at any thread count. Nothing about students reaches this package.
package text
