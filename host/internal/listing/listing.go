// Package listing names the first few of many things, so that a message stays one line.
package listing

import (
	"fmt"
	"strings"
)

// Quoted quotes the first few values, each cut short, and counts the rest.
func Quoted(values []string) string {
	const most = 8
	return First(len(values), most, func(i int) string { return fmt.Sprintf("%.60q", values[i]) })
}

// First describes at most that many of count things, and counts the rest. It says "none" of none.
func First(count, most int, describe func(i int) string) string {
	described := make([]string, min(count, most))
	for i := range described {
		described[i] = describe(i)
	}
	switch list := strings.Join(described, ", "); {
	case count == 0:
		return "none"
	case count > most:
		return fmt.Sprintf("%s and %d more", list, count-most)
	default:
		return list
	}
}
