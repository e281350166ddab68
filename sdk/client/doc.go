// Package client starts a plugin and gives its models as the interfaces of package sdk.
//
//	process, err := client.Start(ctx, client.Command{Path: path, Env: env})
//	defer process.Stop()
//	estimator := client.Bind(process.Models()[0], process).(sdk.Estimator)
//
// A [Process] is one run of an executable. A bound model reaches it through a [Runner], which may also be a supervisor
// that replaces dead processes: a scorer sends only its digest, and loads its model again into a process that lacks it.
//
// Nothing that a plugin says is trusted. A reply of the wrong shape, or with a value that is not finite or out of
// range, fails that call with a message that names the plugin. Scorers always have Explain and providers always
// have Complete; both return [sdk.CodeUnsupported] if the plugin has none.
package client
