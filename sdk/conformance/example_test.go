package conformance_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"cogdiag/sdk/client"
	"cogdiag/sdk/conformance"
)

// This example checks a plugin whose option has a default outside its bounds.
func ExampleRun() {
	path, err := os.Executable() // This test program is also a plugin. Yours is named cogdiag-plugin-NAME.
	if err != nil {
		log.Fatal(err)
	}
	command := client.Command{Path: path, Env: []string{"FAULT=bad-default"}}
	err = conformance.Run(context.Background(), command, nil, func(result conformance.Result) {
		if result.Err != nil {
			fmt.Printf("The check %q failed:\n%v\n", result.Check, result.Err)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// The check "description" failed:
	// the default of rounds: 0 is not between 1 and 9; change the default, or the option's bounds or choices
}
