// Command cogdiag-plugin-embedder turns the text of exercises and concepts into vectors.
//
// Its built-in provider needs no key, no network and no model file, and reads any script. Every other provider is
// a server with routes of OpenAI's shape, reached by one client:
//
//	dialects.go   how the providers differ
//	remote.go     embeddings: batches, over-long text, checking a reply
//	chat.go       prompts for a chat model
//	post.go       one request, with its retries
//	refusal.go    what a provider's error means
package main

import "cogdiag/sdk/server"

func main() { server.Serve(embedder{}) }
