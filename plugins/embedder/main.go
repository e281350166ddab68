// Command cogdiag-plugin-embedder turns the text of exercises and concepts into vectors.
//
// Its built-in provider needs no key, no network and no model file, and reads any script.
package main

import "cogdiag/sdk/server"

func main() { server.Serve(embedder{}) }
