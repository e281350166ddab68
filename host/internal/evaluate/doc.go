// Package evaluate compares models on one dataset.
//
// For each scenario and seed, [Run] splits the answers, trains each model on the observed part, shows it the newcomers'
// answers with no retraining, and has it predict the test answers and diagnose the tested students. Models are
// trained and asked through package model, as users do. A candidate is handed datasets from which the test answers are
// absent, and pairs with no scores, so it has no way to see them. The exception is a model that predicts every step of
// a history in one call: next.go checks that it does not read ahead.
//
// The baselines run beside the models on the same splits. Whatever cannot be had, be it a scenario, a model in a
// scenario or one statistic, is reported with the reason.
package evaluate
