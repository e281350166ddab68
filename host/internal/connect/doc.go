// Package connect has what the connections to learning platforms share. Each of its subpackages speaks one protocol,
// and turns a platform's data into the same changes as an upload.
//
// An id means something only within its platform, which [Source] names. Moodle's site address is also its LTI issuer,
// an LTI launch's sub is the user's id in its web services, and the context's id is the course's. So a launch and a
// sync describe one person by the same [Member], and one course by the same [Course].
//
// An [Enrolment] puts members into a dataset. Package change has the rules for who they are there.
package connect
