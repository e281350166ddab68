// Package lti makes cogdiag an LTI 1.3 tool, which a learning platform opens from a link in a course.
//
// An administrator registers a [Platform], by hand or with an [Invitation]. Then each launch has two steps:
//
//  1. [Tool.Login] sends the browser to the platform, with a signed state that holds a nonce.
//  2. The platform has the browser post its ID token to [Tool.Launch], which checks it, uses up the nonce, puts the
//     course's members in the course's group, and begins a session for that group or for one student.
//
// Everything that must be remembered is an item of the store, so any server may answer any step. Nothing is stored
// until a token has been verified, so nobody without one can fill the store.
//
// The server calls only a platform's own origins, which an administrator gave, and follows no redirect.
package lti
