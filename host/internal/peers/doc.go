// Package peers lets the servers of one store work together. It has three tools, which the database provides:
//
//   - A lock lets one server at a time do something, and is freed if that server dies. See [Group.Exclusively].
//   - A stamp is a value that changes whenever its subject does. A server that keeps something in memory compares the
//     stamps several times a second, and at once after a notice, so a missed notice costs only a moment.
//     See [Group.On].
//   - A note is a small value that other servers may want, such as a job's progress. It can be lost. See [Group.Post].
//
// A store that one process owns gets a group of one, from [Alone]. Its locks and notes are in memory, and it never has
// news. So the code above this package is the same for one server and for many.
package peers
