// Package sdk is the contract between the cogdiag host and its plugins.
//
// A plugin is an executable named cogdiag-plugin-NAME whose main function hands one or more
// implementations to server.Serve. Each implements one of three interfaces:
//
//   - [Interaction] predicts answers from the vectors of the host's fusion core, and is trained with it.
//     Package interaction builds one from a forward pass alone.
//   - [Estimator] is a whole model with its own fitting.
//   - [Text] embeds text and, if it can, completes prompts.
//
// The host sees the same interfaces through package client, so neither side meets protobuf.
//
// Plugins keep nothing that matters. The host owns parameters, optimiser and storage, and may kill a
// plugin between any two calls. What Load returns is cached by digest and rebuilt when needed.
// Methods are called concurrently. They must not change a request, nor keep one after returning, except
// that Load may keep its argument. The same request must always give the same result.
//
// Students, exercises and concepts are indexes from 0. Report what a user can fix with [Invalid].
package sdk
