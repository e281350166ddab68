package client_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
)

// This example starts a plugin, lists what it serves and calls one of its models.
func Example() {
	ctx := context.Background()
	path, err := os.Executable() // This test program is also a plugin. Yours is named cogdiag-plugin-NAME.
	if err != nil {
		log.Fatal(err)
	}
	process, err := client.Start(ctx, client.Command{Path: path})
	if err != nil {
		log.Fatal(err)
	}
	defer process.Stop()

	for _, model := range process.Models() {
		fmt.Println(model.Name, "implements", model.Interface)
	}

	text := client.Bind(process.Models()[2], process).(sdk.Text)
	provider, err := text.Open(ctx, &sdk.Profile{})
	if err != nil {
		log.Panic(err)
	}
	vectors, err := provider.Embed(ctx, []string{"Add 1/2 and 1/3."})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(vectors.Row(0))
	// Output:
	// mirror-1 implements interaction
	// mirror-2 implements estimator
	// mirror-3 implements text
	// [0.5 0.5 0.5 0.5]
}
