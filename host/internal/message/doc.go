// Package message is what cogdiag tells its users: errors, warnings and notes, each a code with arguments.
//
// The code that finds a problem knows what is wrong, but not who is reading. So it gives a code, a sentence that is
// true for every reader, and the values for the sentence's blanks, in their order:
//
//	message.Invalid("time", "day_order_unknown",
//		"{date:q} could have the day or the month first; choose with {option}",
//		cell, message.Option{Name: "dates", Value: "dmy"})
//
// A blank is {name}, or {name:q} for users' own text, which is then quoted and cut short. Its value is any that prints,
// an [Option], or another message or error.
//
// Each front end has a [Voice], which turns a message into words. The commands say that option as "--dates dmy", the
// API as "dates=dmy", and the console by the label of its control. A voice may also have a sentence of its own for a
// code, to name a command or a route. The sentence that comes with the message never does.
//
// A code is lower-case words joined by underscores. Programs rely on it, so it stays when its sentence is reworded.
package message
